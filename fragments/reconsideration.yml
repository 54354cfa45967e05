purpose: After a failed grade, each member votes again and adds what was missing
parameters:
  statement: text
  reason: 2 sentences

steps:
  - id: reconsideration
    fusable: true
    steps:
      - id: second_thoughts
        into: positions
        ask: members
        sees: [question, files, lessons, options, debate, report, critique]
        prompt: >-
          An independent evaluator sent the report back. It faults the writing, not the decision.
          {% if positions | by(me) %}In the debate you voted "{{ (positions | by(me)).choice }}".{% endif %}
          Vote again on "{{ question | gist }}" Then supply something that the evaluator found missing.
        lead_in: {reason: "On the question itself I vote <choice>, because", statement: The report should add that}
        # The vote comes first, or a small model votes on its own addition.
        returns: {vote: position, reason: $reason, statement: $statement, confidence: 0.0..1.0}
  - id: recount
    into: count
    compute: tally
    with: {votes: positions, options: options, before: all.opening_statements}
