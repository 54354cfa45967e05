purpose: If the openings settle the question, one member argues against it and the block ends
parameters:
  role: devils_advocate
  skips: "[]"

steps:
  - id: settlement
    title: Is it settled?
    when: rounds == 'as-needed'
    compute: settled
    with: {votes: opening_statements, seats: members, unshared: members | unshared, skips: $skips}
  - id: case_against
    title: The case against
    when: settlement.settled
    skips_rest: true
    ask: $role
    tools: all
    max_lookups: 4
    prompt: >-
      Every member chose "{{ (opening_statements | first).choice }}", so there will be no debate, and
      yours is the only challenge that this answer will meet. Set your own vote aside, and make the
      strongest honest case against it. Check the openings' facts and sums against the material. Find
      the assumption that they all share, show what follows if it fails, and name the best other
      course. End with what should be checked before anyone acts.
    returns: {statement: text, citations: [citation, 0..4]}
    lead_in: We could all be wrong, because
    small:
      prompt: >-
        Every member chose "{{ (opening_statements | first).choice }}". Set your own vote aside, and
        give the strongest reason against that choice.
      returns: {statement: 3 sentences, citations: [citation, 0..1]}
