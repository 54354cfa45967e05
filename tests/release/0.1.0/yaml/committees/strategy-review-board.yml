committee:
  name: Strategy Review Board
  purpose: Decide by formal motion whether to take on a client
  members: [maya, frankie, joe, vic, tammy]
  protocol: roberts-rules
  rubric: client-evaluation-rubric
