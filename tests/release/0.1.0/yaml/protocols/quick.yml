# The shortest real debate: it suits a small model, a quick look or a large batch.
protocol: quick
purpose: Openings, challenges and final positions
roles:
  members: 2..9
  clerk: {brief: You record what was argued and take no side.}

steps:
  - id: framing
    when: not options and question | forms != ['yes_or_no']
    ask: clerk
    sees: [question, files]
    temperature: 0
    prompt: >-
      List all the alternatives for "{{ question | gist }}", in a few words each. Leave out none that it names.
      {% if question | forms != ['open'] %}If it can be answered yes or no, list just those two.{% endif %}
    returns: {form: one of question | forms, options: [phrase, 2..4]}
    check:
      - that: question | forms != ['open'] or reply.options | map('lower') | reject('in', ['yes', 'no']) | unique | length > 1
        else: The question cannot be answered yes or no. Name the real alternatives.
  - id: ballot
    into: options
    compute: ballot
    quiet: true
    with: {options: "options or (framing.options if framing.form == 'open')"}

  # Each round sees all the rounds before it. Within a round, members speak at once and unheard.
  - id: debate
    fusable: true
    sees: [question, files, lessons, options, debate]
    steps:
      - id: opening_statements
        ask: members
        prompt: Make the point that only you would make. Then vote on "{{ question | gist }}"
        lead_in: {statement: "{{ card.lead_ins.opening }}", reason: "So I vote <choice>, because"}
        returns: &position
          statement: sentence
          vote: position
          reason: sentence
          confidence: 0.0..1.0
      - id: cross_examination
        title: Cross-examination
        ask: members
        per: card.challenges or [next]
        prompt: >-
          Cross-examine {{ target | name }}. Find the assumption that their reason depends on, and
          put one hard question about it.
          {% if opening_statements | by(target) %}They said: "{{ (opening_statements | by(target)).statement }}"{% endif %}
        lead_in: "{{ target | name }}, {{ card.lead_ins.challenge }}"
        returns: {statement: 2 sentences}
      - id: final_positions
        into: positions
        ask: members
        prompt: >-
          {% if cross_examination | to(me) %}Answer this: "{{ (cross_examination | to(me)).statement }}"
          {% else %}Answer the strongest point that was made against your view.{% endif %}
          Then cast your final vote on "{{ question | gist }}" Change it for an argument, never for a majority.
        lead_in:
          statement: "{% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }}, going only by what we were told,{% endif %}"
          reason: In the end I vote <choice>, because {{ card.lead_ins.closing }}
        returns: *position

  - id: count
    compute: tally
    with: &count {votes: positions, options: options, before: all.opening_statements}
  - id: report
    stage: SYNTHESIZE
    ask: clerk
    sees: [question, files, options, debate, count]
    prompt: >-
      Write the committee's report for a reader who did not hear the debate. The vote came out
      "{{ count.winner or 'undecided' }}". Say what to do, with the facts that decided it. Name no member and no vote count. Keep the
      disagreement: do not smooth it over.
    lead_in: &report_lead_ins
      recommendation: Our answer is <choice>, and the fact that decides it is that
      evidence_gaps: We do not know
      would_change: We would decide otherwise if
    returns: &report
      choice: one of options + ([] if count.winner else ['undecided'])
      recommendation: 2 sentences
      conditions: [sentence -- what must hold for the recommendation to stand, 0..2]
      key_tensions: [sentence -- two things that pull against each other, 1..2]
      evidence_gaps: [sentence, 1..2]
      would_change: sentence
      confidence: 0.0..1.0
  - stop: decided

revise:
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
        returns: {vote: position, reason: sentence, statement: sentence, confidence: 0.0..1.0}
  - {id: recount, into: count, compute: tally, with: *count}
  - id: redraft
    into: report
    title: Revised report
    stage: SYNTHESIZE
    ask: clerk
    sees: [question, files, options, debate, report, critique, positions, count]
    prompt: >-
      Write the report again, so that it meets each of the evaluator's points. The latest vote came
      out "{{ count.winner or 'undecided' }}". Name no member and no vote count.
    lead_in: *report_lead_ins
    returns: *report

output:
  deliverable: report
  decision: count
  deliberation: report
