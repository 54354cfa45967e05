# Five rounds of debate, after the method of Mike Gallaher in MOOLLM.
protocol: adversarial-committee
purpose: Blind openings, cross-examination, evidence, synthesis and a counted vote
inputs:
  rounds: {type: all | as-needed, default: all, about: Whether to go on when the openings settle it.}
roles:
  members: 2..9
  devils_advocate: {among: members, otherwise: first}
  evidence_checker: {among: members, otherwise: first}
  systems_analyst: {among: members, otherwise: last}
  clerk: {brief: You record what was argued and take no side.}

steps:
  # With files, this one call also fills the provider's cache, so that no member waits for another.
  - use: framing

  # Each round sees all the rounds before it. Within a round, members speak at once and unheard.
  - id: debate
    fusable: true
    sees: [question, files, lessons, options, debate]
    steps:
      - use: opening-statements
      - use: settling
        with: {skips: "['Cross-examination', 'Evidence', 'Synthesis', 'Refined positions', 'Final positions']"}
      - use: cross-examination
      - id: evidence
        ask: evidence_checker
        quorum: 0
        tools: all
        prompt: >-
          Lead the evidence round: what do we actually know? Go through the claims that the votes
          rest on. Say which the material establishes, which it contradicts, and which members have
          only assumed. Where their figures differ, redo the sum and settle it.
          {% if files %}Cite the passages that matter most, word for word.{% endif %}
        returns:
          known: text -- what the material establishes, and what it contradicts
          assumed: text -- starting with the assumption that could most easily swing the answer
          citations: [citation, 1..8]
        lead_in: {known: The material establishes that, assumed: Nobody has shown that}
        small:
          prompt: >-
            Lead the evidence round. Separate what the material establishes from what members have
            only assumed.{% if files %} Cite the passages that matter most, word for word.{% endif %}
          returns: {known: text, assumed: text, citations: [citation, 1..8]}
      - id: exhibits
        title: Evidence, for and against
        ask: members
        who: members | reject('in', evidence_checker)
        tools: all
        max_lookups: 2
        prompt: >-
          Add any evidence that the record lacks, whichever side it helps: a passage that was
          overlooked, a sum that nobody has done, or anything that was given to you alone. Correct
          the evidence so far if it is wrong. If you have nothing to add, say so, and name the fact
          that you most want.
        returns: {statement: text, citations: [citation, 0..4]}
        lead_in: "{{ card.lead_ins.evidence }}"
        small:
          prompt: >-
            Add one fact that supports or contradicts the evidence so far, above all one that only
            you know. If you have none, name the fact that you most want to see.
          returns: {statement: 2 sentences, citations: [citation, 0..1]}
      - id: consequences
        title: Synthesis
        ask: systems_analyst
        quorum: 0
        prompt: >-
          Name the leading option and its strongest rival, and map the consequences of each: who
          responds and how, whether that loop corrects itself or feeds itself, what could no longer
          be undone, and what early sign would show it going wrong.
        returns:
          leading_option: text
          its_rival: text
          better_course: optional text -- a sequence or combination that beats both, if there is one
        lead_in: {leading_option: "If we take that course, then", its_rival: "If we do not, then"}
        small:
          prompt: >-
            Map the consequences. For the leading option and for its rival, say who responds, how,
            and whether that loop corrects itself or feeds itself.
          returns: {leading_option: text, its_rival: text}
      - id: refinements
        title: Refined positions
        ask: members
        tools: all
        max_lookups: 2
        prompt: >-
          Answer any question that was put to you in cross-examination. Then say what you now
          concede, what you still dispute, and what safeguard would meet your remaining worry.
        lead_in: "{% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }}, going only by what we were told,{% endif %}"
        small:
          prompt: >-
            Answer the challenge that was put to you, and say what you now concede or what safeguard
            you would want.
            {% if cross_examination | to(me) %}{{ (cross_examination | to(me)).by | name }} asked: "{{ (cross_examination | to(me)).statement }}"{% endif %}
      - id: final_positions
        into: positions
        ask: members
        prompt: >-
          Cast your final vote. First say which point of the debate weighs most with you, and the
          best point against you that is still unanswered. Do not argue it all again. Your opening
          vote does not bind you, and neither does the majority.
        returns:
          statement: text
          vote: position
          reason: text -- the heart of your case for a reader who sees only your vote, with any condition or fact that you need
          confidence: 0.0..1.0 -- the chance that your vote is right if its conditions are met
        lead_in: {statement: "{{ card.lead_ins.closing }}", reason: "In the end I vote <choice>, because"}
        small:
          prompt: >-
            Say which point of the debate weighs most with you. Then cast your final vote on
            "{{ question | if_short or 'the question above' }}" Change it for an argument, never for a majority.
          returns: {statement: text, vote: position, reason: 2 sentences, confidence: 0.0..1.0}

  - id: count
    compute: tally
    with: {votes: positions, options: options, before: all.opening_statements}
  - use: report
  - {stop: undecided, when: not count.winner}
  - stop: decided

revise:
  - use: reconsideration
  - use: revised-report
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
