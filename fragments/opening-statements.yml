purpose: Each member makes a point and votes, without hearing the others
parameters:
  statement: text
  reason: 2 sentences

steps:
  - id: opening_statements
    ask: members
    prompt: Make the point that only you would make. Then vote on "{{ question | gist }}"
    lead_in: {statement: "{{ card.lead_ins.opening }}", reason: "So I vote <choice>, because"}
    returns:
      statement: $statement
      vote: position
      reason: $reason
      confidence: 0.0..1.0
