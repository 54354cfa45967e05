protocol: roberts-rules
purpose: A formal meeting, with a motion, a second, amendments, a roll call and minutes
inputs:
  minutes: {recall: minutes, about: "This committee's earlier minutes."}
roles:
  members: 3..9
  chair: {brief: You keep order and keep the minutes. You take no side and have no vote.}

steps:
  - id: call_to_order
    ask: chair
    sees: [question, files, options, minutes]
    prompt: >-
      Call the meeting to order and state the business before it, briefly and with no view of your own.
      {% if minutes %}Say what the earlier minutes decided that bears on it.{% else %}There are no
      earlier minutes.{% endif %}
      {% if not options %}It asks "whether" only if a plain yes or no would answer it, and not if it
      seeks a suggestion or a choice among alternatives.{% endif %}
    lead_in: The meeting will come to order. The business before us is
    returns:
      asks: one of ['whether', 'which', 'what', 'how'] if not options
      statement: text
  - id: offering
    fusable: true
    steps:
      - id: offers
        title: Motions
        ask: members
        sees: [question, files, lessons, options, call_to_order]
        prompt: >-
          Word a motion that
          {% if options and options != ['yes', 'no'] %}adopts the option that you prefer{% elif options or call_to_order.asks == 'whether' %}puts the question itself to the vote, so that aye means yes to it{% else %}answers the question with one definite action{% endif %}.
          Make it specific enough to act on. Then say whether you move it. Moving it only opens the debate, and you may vote against it.
        lead_in: {text: I move that we}
        returns:
          option: one of options if options != ['yes', 'no']
          text: text -- the motion's exact words, with no argument for it
          moves: bool
  - {id: motion, compute: first, with: {of: "offers | selectattr('moves')"}}
  - stop: no_motion
    when: not motion
    headline: No decision
    note: Nobody moved a motion, so nothing was decided.
    deliverable: []
    deliberation: {recommendation: "'Nobody moved a motion, so nothing was decided.'"}

  - id: seconding
    fusable: true
    steps:
      - id: seconds
        ask: members
        who: members | reject('eq', motion.by)
        sees: [question, files, lessons, options, call_to_order, motion]
        prompt: >-
          {{ motion.by | name }} moves: "{{ motion.text }}" Second it if it deserves debate, even
          if you oppose it. Then say which side you will speak on.
        returns: {seconds: bool, side: pro | con}
  - stop: died
    when: not seconds | selectattr('seconds')
    headline: No decision
    note: The motion died for want of a second.
    deliverable: []
    deliberation: {recommendation: "'The motion died for want of a second.'"}

  - id: sides
    compute: tally
    quiet: true
    with: {votes: seconds, field: "'side'", options: "['pro', 'con']"}
  - id: floor
    repeat: 2
    until: not amendment
    sees: &floor [question, files, lessons, options, call_to_order, all motion, seconds, all speeches]
    steps:
      - id: debate
        fusable: true
        steps:
          - id: speeches
            ask: members
            # The mover opens, and then the sides alternate.
            who: "[all.motion[0].by] + sides.groups.con | alternate(sides.groups.pro)"
            order: turns
            tools: all
            max_lookups: 4
            prompt: >-
              You have the floor on the motion: "{{ motion.text }}" You rose to speak
              {{ 'against' if (seconds | by(me)).side == 'con' else 'for' }} it, but say so if you
              have since been persuaded. Make your case from the material, with the figures, and
              answer the strongest point that the other side has made. If a change of substance would
              win your vote or mend a real flaw, move an amendment by giving the motion's whole new
              wording. Otherwise leave that empty. Only the first amendment that is moved in a round
              is put to the vote.
            lead_in:
              speech: "I speak {{ 'against' if (seconds | by(me)).side == 'con' else 'for' }} the motion, because {{ card.lead_ins.opening }}"
              text: I move that we
            returns:
              speech: text
              amends: bool
              text: optional text -- the whole amended motion
              option: one of options if options != ['yes', 'no'] -- the one that your wording adopts
            check:
              - {that: reply.text or not reply.amends, else: Give the amended motion's wording.}
            small:
              prompt: >-
                The motion is: "{{ motion.text }}" Speak {{ 'against' if (seconds | by(me)).side == 'con' else 'for' }}
                it, and answer the last speaker from the other side. If a change would win your vote,
                move an amendment by giving the motion's whole new wording. Otherwise leave it empty.
      - id: amendment
        compute: first
        quiet: true
        with: {of: "speeches | selectattr('amends') | rejectattr('text', 'eq', motion.text)"}
      # An amendment is voted on at once, so it can never itself be amended.
      - id: amending
        when: amendment
        steps:
          - id: amendment_ballot
            fusable: true
            steps:
              - id: amendment_votes
                title: Vote on the amendment
                ask: members
                prompt: >-
                  {{ amendment.by | name }} moves to reword the motion as: "{{ amendment.text }}"
                  Say whether you second that, and whether you prefer it to: "{{ motion.text }}"
                sees: [question, files, lessons, options, call_to_order, all motion, seconds, all speeches, amendment]
                returns: {seconds: bool, vote: yes | no | abstain}
          - id: amendment_count
            when: amendment_votes | selectattr('seconds') | rejectattr('by', 'eq', amendment.by)
            compute: tally
            with: {votes: amendment_votes, field: "'vote'"}
          - id: adoption
            title: The motion as amended
            when: >-
              amendment_votes | selectattr('seconds') | rejectattr('by', 'eq', amendment.by)
              and amendment_count.winner == 'yes'
            into: motion
            compute: first
            with: {of: "{'by': amendment.by, 'option': amendment.option, 'text': amendment.text}"}

  - {id: ayes_and_noes, into: options, compute: ballot, quiet: true}
  - id: voting
    fusable: true
    steps:
      - id: roll_call
        ask: members
        sees: *floor
        prompt: >-
          The roll is called on: "{{ motion.text }}" Vote on those exact words, and give your reason.
          The side that you spoke on does not bind you.
        lead_in: "I vote <choice>, because {{ card.lead_ins.closing }}"
        returns:
          vote: position
          reason: text -- with any condition or fact that you need
          confidence: 0.0..1.0 -- the chance that your vote is right
  - {id: count, compute: tally, with: {votes: roll_call, options: options}}
  # A tie defeats a motion, but a meeting at which most abstain has not decided it.
  - id: fate
    compute: first
    quiet: true
    with:
      of: >-
        'carried' if count.winner == 'yes'
        else 'undecided' if roll_call | selectattr('choice', 'eq', 'abstain') | length > count.counts.yes + count.counts.no
        else 'defeated'
  - id: record
    title: Minutes
    stage: SYNTHESIZE
    ask: chair
    sees: [question, files, call_to_order, all motion, all speeches, roll_call, count, fate]
    prompt: >-
      The motion "{{ motion.text }}" was {{ fate }}.
      {% if fate == 'undecided' %}Most members abstained, so say what they need.{% endif %} Write
      the minutes for a reader who was not there: the decision with the facts and the working that
      decided it, the minority's best argument as they would put it, and who does what next.
    lead_in:
      recommendation: "The committee {{ {'carried': 'resolved', 'defeated': 'declined', 'undecided': 'left open whether'}[fate] }} to"
      evidence_gaps: We do not know
      would_change: We would decide otherwise if
    returns:
      recommendation: text
      minority_view: text -- or, if there was no minority, the best case against
      key_tensions: [text -- two things that pull against each other, 1..8]
      evidence_gaps: [text, 1..8]
      would_change: text
      action_items: [{assignee: one of members, task: text}, 1..8]
      confidence: 0.0..1.0
  - {stop: carried, when: fate == 'carried', headline: "{{ motion.text | headline('Carried') }}"}
  - {stop: undecided, when: fate == 'undecided', headline: "{{ motion.text | headline('Undecided') }}"}
  - stop: defeated
    headline: "{{ motion.text | headline('Defeated') }}"
    note: "{% if not count.winner %}A tie defeats a motion.{% endif %}"

lead: {The motion: motion}
sections: {The option adopted: option}

output:
  deliverable: [record, motion]  # The motion is the headline, so it is checked too.
  decision: count
  deliberation: record
  result:
    motion: motion.text
    option: motion.option if count.winner == 'yes'
    minutes: record
  remember:
    minutes: >-
      {'motion': motion.text, 'carried': count.winner == 'yes', 'decision': record.recommendation,
      'minority_view': record.minority_view, 'action_items': record.action_items} if record
