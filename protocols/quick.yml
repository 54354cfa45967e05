# The shortest real debate: it suits a small model, a quick look or a large batch.
protocol: quick
purpose: Openings, challenges and final positions
inputs:
  rounds: {type: all | as-needed, default: all, about: Whether to go on when the openings settle it.}
roles:
  members: 2..9
  devils_advocate: {among: members, otherwise: first}
  clerk: {brief: You record what was argued and take no side.}

steps:
  - use: framing

  # Each round sees all the rounds before it. Within a round, members speak at once and unheard.
  - id: debate
    fusable: true
    sees: [question, files, lessons, options, debate]
    steps:
      - {use: opening-statements, with: &brief {small_statement: sentence, small_reason: sentence}}
      - use: settling
        with: {skips: "['Cross-examination', 'Final positions']"}
      - use: cross-examination
      - id: final_positions
        into: positions
        ask: members
        tools: all
        max_lookups: 2
        prompt: >-
          Answer any question that was put to you, or else the strongest point against your view.
          Concede what you must, and correct any figure that is still wrong. Then cast your final
          vote. Your opening vote does not bind you, and neither does the majority.
        returns:
          statement: text
          vote: position
          reason: text -- the heart of your case for a reader who sees only your vote, with any condition or fact that you need
          confidence: 0.0..1.0 -- the chance that your vote is right if its conditions are met
        lead_in:
          statement: "{% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }}, going only by what we were told,{% endif %}"
          reason: In the end I vote <choice>, because {{ card.lead_ins.closing }}
        small:
          prompt: >-
            {% if cross_examination | to(me) %}Answer this: "{{ (cross_examination | to(me)).statement }}"
            {% else %}Answer the strongest point that was made against your view.{% endif %}
            Then cast your final vote on "{{ question | if_short or 'the question above' }}" Change it for an argument, never for a majority.
          returns: {statement: sentence, vote: position, reason: sentence, confidence: 0.0..1.0}

  - id: count
    compute: tally
    with: {votes: positions, options: options, before: all.opening_statements}
  - {use: report, with: &short {small_recommendation: 2 sentences, small_items: 2}}
  - {stop: undecided, when: not count.winner}
  - stop: decided

revise:
  - {use: reconsideration, with: *brief}
  - {use: revised-report, with: *short}
  - {stop: undecided, when: not count.winner}
  - stop: decided

output:
  result: {settlement: settlement}
  deliverable: report
  decision: count
  deliberation: report
sections:
  Stopping early: settlement.why
  Rounds skipped: settlement.skipped
