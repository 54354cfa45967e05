purpose: After a failed grade, each member votes again and adds what was missing
parameters:
  small_statement: text
  small_reason: 2 sentences

steps:
  - id: reconsideration
    fusable: true
    steps:
      - id: second_thoughts
        into: positions
        ask: members
        tools: all
        max_lookups: 3
        sees: [question, files, lessons, options, debate, report, critique]
        prompt: >-
          An independent evaluator, who did not hear the debate, sent the report back. Supply what it
          found missing or wrong, where you are the one to do so: a fact, a sum or a correction. If
          it is mistaken, show why. Then vote again. A fault in the writing is no reason to change
          your vote, but a fault in the reasoning may be.
        returns:
          statement: text
          vote: position
          reason: text -- the heart of your case for a reader who sees only your vote, with any condition or fact that you need
          confidence: 0.0..1.0 -- the chance that your vote is right if its conditions are met
        lead_in: {reason: "On the question itself I vote <choice>, because", statement: The report should add that}
        small:
          prompt: >-
            An independent evaluator sent the report back. It faults the writing, not the decision.
            Give your vote on {% if question | if_short %}"{{ question | if_short }}"{% else %}the question{% endif %}
            again, and then supply something that the evaluator found missing.
            {% if positions | by(me) %}Your vote is "{{ (positions | by(me)).choice }}". You said: "{{ (positions | by(me)).reason }}"{% endif %}
          # The vote comes first, or a small model votes on its own addition. Without its own words
          # just before, it changes sides more often for no reason.
          returns: {vote: position, reason: $small_reason, statement: $small_statement, confidence: 0.0..1.0}
  - id: recount
    into: count
    compute: tally
    with: {votes: positions, options: options, before: all.opening_statements}
