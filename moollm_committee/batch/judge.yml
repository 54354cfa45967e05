# Compares two arms' answers for committee batch. It is run twice, with the answers swapped.
protocol: judge
purpose: Says which of two unsigned answers is better
rubric: none
roles:
  judge: {brief: You took no part in either answer and do not know who wrote them.}
steps:
  - id: judgement
    ask: judge
    sees: [question, files]
    temperature: 0
    prompt: >-
      Two of the files are answers to the question. Which would you rather act on? Prefer the one
      that is true to the facts given and meets the real risks. Length, confidence and order count
      for nothing.
    returns:
      reason: text
      better: first | second | neither
  - stop: judged
output:
  result: {better: judgement.better, reason: judgement.reason}
