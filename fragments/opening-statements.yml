purpose: Each member makes a case and votes, without hearing the others
parameters:
  small_statement: text
  small_reason: 2 sentences

steps:
  - id: opening_statements
    into: positions  # They stand unless a later round votes again.
    ask: members
    tools: all
    max_lookups: 8
    prompt: >-
      Give your opening statement. The other members are writing theirs now, unheard. Investigate
      along your own line: go after what your way of looking finds and theirs may miss, and spend
      your words on that.{% if files %} Cite the passages that your case rests on.{% endif %} Then vote. Vote conditionally if your support rests on something that must be
      secured first, and say what. Abstain only for a missing fact that could swing the answer
      (need_data), and name it, or if the matter is for others to judge (defer).
    returns:
      statement: text
      citations: [citation, 0..4]
      vote: position
      reason: text -- the heart of your case for a reader who sees only your vote, with any condition or fact that you need
      confidence: 0.0..1.0 -- the chance that your vote is right if its conditions are met
    lead_in: {statement: "{{ card.lead_ins.opening }}", reason: "So I vote <choice>, because"}
    small:
      prompt: Make the point that only you would make. Then vote on "{{ question | if_short or 'the question above' }}"
      # Left to choose, a small model cites nothing. Quoted first, a passage keeps it to the facts.
      returns: {citations: [citation, 1..1], statement: $small_statement, vote: position, reason: $small_reason, confidence: 0.0..1.0}
