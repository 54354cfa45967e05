# Five rounds of debate, after the method of Mike Gallaher in MOOLLM.
protocol: adversarial-committee
purpose: Blind openings, cross-examination, evidence, synthesis and a counted vote
roles:
  members: 2..9
  evidence_checker: {among: members, otherwise: first}
  systems_analyst: {among: members, otherwise: last}
  clerk: {brief: You record what was argued and take no side.}

steps:
  # With files, this one call also puts them in the provider's cache before five seats ask at once.
  - id: framing
    when: not options and (files or question | forms != ['yes_or_no'])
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
          statement: text
          vote: position
          reason: 2 sentences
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
      - id: evidence
        ask: evidence_checker
        quorum: 0
        prompt: >-
          Lead the evidence round. Separate what the material establishes from what members have
          only assumed.{% if files %} Cite the passages that matter most, word for word.{% endif %}
        lead_in: {known: The material establishes that, assumed: Nobody has shown that}
        returns:
          known: 2 sentences
          assumed: 2 sentences
          citations: [citation, 1..3]
      - id: exhibits
        title: Evidence, for and against
        ask: members
        who: members | reject('in', evidence_checker)
        prompt: >-
          Add one fact that supports or contradicts the evidence so far, above all one that only
          you know. If you have none, name the fact that you most want to see.
        lead_in: "{{ card.lead_ins.evidence }}"
        returns:
          statement: 2 sentences
          citations: [citation, 0..1]
      - id: consequences
        title: Synthesis
        ask: systems_analyst
        quorum: 0
        prompt: >-
          Map the consequences. For the leading option and for its rival, say who responds, how,
          and whether that loop corrects itself or feeds itself.
        lead_in: {leading_option: "If we take that course, then", its_rival: "If we do not, then"}
        returns:
          leading_option: 2 sentences
          its_rival: 2 sentences
      - id: refinements
        title: Refined positions
        ask: members
        prompt: >-
          Answer the challenge that was put to you, and say what you now concede or what safeguard
          you would want.
          {% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }} asked: "{{ (cross_examination | to(me)).statement }}"{% endif %}
        lead_in: "{% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }}, going only by what we were told,{% endif %}"
        returns: {statement: 2 sentences}
      - id: final_positions
        into: positions
        ask: members
        prompt: >-
          Say which point of the debate weighs most with you. Then cast your final vote on
          "{{ question | gist }}" Change it for an argument, never for a majority.
        lead_in: {statement: "{{ card.lead_ins.closing }}", reason: "In the end I vote <choice>, because"}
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
      recommendation: 3 sentences
      conditions: [sentence -- what must hold for the recommendation to stand, 0..4]
      key_tensions: [sentence -- two things that pull against each other, 1..4]
      evidence_gaps: [sentence, 1..4]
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
        returns: {vote: position, reason: 2 sentences, statement: text, confidence: 0.0..1.0}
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
