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
  - use: framing
    with: {when: "not options and (files or question | forms != ['yes_or_no'])"}

  # Each round sees all the rounds before it. Within a round, members speak at once and unheard.
  - id: debate
    fusable: true
    sees: [question, files, lessons, options, debate]
    steps:
      - use: opening-statements
      - use: cross-examination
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
        returns: {statement: text, vote: position, reason: 2 sentences, confidence: 0.0..1.0}

  - id: count
    compute: tally
    with: {votes: positions, options: options, before: all.opening_statements}
  - use: report
  - stop: decided

revise:
  - use: reconsideration
  - use: revised-report

output:
  deliverable: report
  decision: count
  deliberation: report
