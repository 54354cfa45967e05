protocol: conjecture-criticism
purpose: Rival conjectures, criticised anonymously by all, until one survives
committee: critics-circle
rubric: surviving-conjecture
inputs:
  tier: {type: quick | moderate | deep, about: The depth to start at. The lead chooses when it is not set.}
  escalate: {type: bool, default: true, about: Go from moderate to deep when no conjecture leads.}
roles:
  lead: 1
  critics: {seats: 3..4, from: panel.perspectives}
isolation:
  - {keep: conjectures, from: [others conjectures]}
  - {keep: critiques, from: [others critiques]}

steps:
  - id: frame
    title: Framing
    ask: lead
    sees: [question, files, options, lessons]
    temperature: 0
    prompt: >-
      Frame the decision, and do not make it yet. Name its domain in two or three words, and say
      what most people would do. Is it a real choice, a matter of fact, or already decided? Then
      size the analysis: quick for low stakes, moderate for real trade-offs, and deep for
      architecture, strategy or anything hard to undo.
    lead_in: {leading_option: Most people would}
    returns:
      domain: phrase
      leading_option: text
      kind: real_choice | factual | already_decided
      tier: moderate | deep | quick
  - id: depth
    compute: first
    with: {of: "tier or (frame.tier if frame.kind == 'real_choice' else 'quick')"}

  - id: quick
    when: depth == 'quick'
    stage: SYNTHESIZE
    steps:
      - id: self_check
        ask: lead
        tools: all
        max_lookups: 8
        sees: [question, files, options, lessons, frame]
        prompt: >-
          Give your verdict, once you have tried to refute it. Then name the best alternative, and
          why it loses.
        returns:
          option: one of options
          verdict: text
          answer: phrase -- the verdict itself, in under twelve words
          why_it_wins: [text, 1..5]
          runner_up: phrase
          lost_because: text
          leading_option_won: bool
      - {id: own_vote, when: options, compute: tally, quiet: true, with: {votes: self_check, field: "'option'"}}
      - stop: decided
        deliverable: self_check
        decision: own_vote
        headline: "{{ self_check.option or self_check.answer | headline or 'Answered in one check' }}"
        note: This is the lead's own check, with no critics. For those, add --set tier=moderate.
        deliberation: {recommendation: self_check.verdict}
        result:
          why_it_wins: self_check.why_it_wins
          runner_up: "{'option': self_check.runner_up, 'lost_because': self_check.lost_because}"
        remember:
          lessons: >-
            [{'trigger': 'when sizing a decision about ' ~ frame.domain, 'action': 'note that the quick tier '
            ~ ('kept' if self_check.leading_option_won else 'changed') ~ ' the leading option',
            'domain': frame.domain, 'source': 'conjecture-criticism', 'evidence': question[:200]}]

  - id: panel
    title: Perspectives
    stage: DEBATE
    ask: lead
    sees: [question, files, options, lessons, frame, depth]
    prompt: >-
      Seat the critics. Give each a perspective that is drawn from this very decision, and that
      could lead somewhere the others will not: a cost, a kind of failure, or a party with something
      at stake. Name it in two or three words. In its brief, tell that critic what to examine, and
      not what to conclude.
    returns:
      perspectives:
        - {name: phrase, brief: text}
        - >-
          each ['You make the best case for the leading option.', 'You oppose the leading option.',
          'You look for what the others will miss.'] + (['You seek a different way altogether.'] if depth == 'deep' else [])
    small:
      prompt: >-
        Who has something to gain or lose from "{{ question | if_short or 'the question above' }}"? Seat a different such party
        as each critic. Name it in two or three words, and say what it wants from this very decision.
  - id: conjectures
    ask: critics
    tools: all
    max_lookups: 8
    sees: [question, files, options, lessons, frame]
    prompt: >-
      Make your conjecture: the best approach, as your perspective finds it. The other critics are
      making theirs now, unheard, and will try to refute yours. Give it a short name. In the thesis,
      say how it would work, why it beats the alternatives, with the figures, and what would prove
      it wrong.
    lead_in: {thesis: It wins because}
    returns:
      option: one of options
      approach: phrase
      thesis: text
    small:
      prompt: >-
        Propose the best approach from your perspective, in under ten words. Then say why it beats the
        alternatives.
  - id: critiques
    ask: critics
    who: conjectures | map(attribute='by')
    per: conjectures | map(attribute='by') | reject('eq', me)
    anonymous: true
    tools: all
    max_lookups: 3
    sees: [question, files, options, lessons, conjectures]
    prompt: >-
      Criticise the conjecture of {{ target }}: "{{ (conjectures | by(target)).approach }}". Check
      its facts, and show its worst flaw by a specific case in which it fails. Say whether that is
      fatal or can be mended. Then score it from 1 (refuted) to 5 (survives every criticism).
    lead_in: {flaw: 'The worst flaw of "{{ (conjectures | by(target)).approach }}" is that'}
    returns: {flaw: text, score: 1..5}
  - {id: scores, title: Scorecard, compute: scorecard, with: {marks: critiques}}
  - id: first_ballots
    title: Hold or concede
    into: ballots
    ask: critics
    who: conjectures | map(attribute='by')
    anonymous: true
    sees: [question, files, options, lessons, conjectures, critiques]
    prompt: >-
      Name your strongest and your weakest rival. Then hold, by backing yourself ({{ me }}), or
      concede, by backing the conjecture that survived criticism better.
    lead_in: {reason: It survives because}
    returns:
      strongest_rival: &rival one of conjectures | map(attribute='by') | reject('eq', me)
      strength: text
      weakest_rival: *rival
      weakness: text
      backs: &anyone one of conjectures | map(attribute='by')
      reason: text -- your best argument for it, which answers the criticism of it
  # Critics who back the same option agree, whoever proposed it.
  - id: standing
    compute: tally
    with: &standing
      votes: ballots
      field: "'backs'"
      before: first_ballots
      meanings: conjectures | index('by', 'option' if options else 'approach')

  - id: deepened
    title: Escalated to
    when: depth == 'moderate' and escalate and not standing.winner
    into: depth
    compute: first
    with: {of: "'deep'"}
  - id: debate
    when: depth == 'deep' and not standing.unanimous
    repeat: 3
    until: standing.unanimous
    steps:
      - id: rebuttals
        ask: critics
        who: ballots | map(attribute='by')
        per: standing.opposed[me]
        anonymous: true
        tools: all
        max_lookups: 2
        sees: [question, files, options, lessons, conjectures, own ballots, target ballots]
        prompt: >-
          You back "{{ (conjectures | by((ballots | by(me)).backs)).approach }}", and {{ target }}
          backs "{{ (conjectures | by((ballots | by(target)).backs)).approach }}". Argue the one
          point on which that turns, with your evidence, and say what would make you concede.
        lead_in: You overlook that
      - id: revote
        title: Vote again
        into: ballots
        ask: critics
        who: conjectures | map(attribute='by')
        anonymous: true
        sees: [question, files, options, lessons, conjectures, own ballots, received rebuttals]
        prompt: Vote again. Concede to a better argument, and never to a majority.
        lead_in: It survives because
        returns: {backs: *anyone, reason: text -- your best argument for it}
      - {id: recount, title: Standing, into: standing, compute: tally, with: *standing}
  - id: ruling
    title: Deadlock
    when: not standing.winner or (depth == 'deep' and not standing.unanimous)
    ask: human
    sees: [conjectures, scores, ballots]
    prompt: >-
      The critics are deadlocked. Which conjecture wins?
      {{ conjectures | reshape({'choice': '{by} proposed "{approach}".'}) | map(attribute='choice') | join(' ') }}
    returns: {winner: *anyone}

  - id: survivor
    compute: first
    quiet: true
    with:
      of: >-
        conjectures | by(ruling.winner or (ballots | by(standing.groups[standing.winner] | first)).backs)
  - id: losers
    compute: first
    quiet: true
    with:
      of: >-
        [conjectures | rejectattr('option' if options else 'approach', 'eq', survivor.option or survivor.approach)]
  - id: final_count
    compute: tally
    quiet: true
    with: {<<: *standing, ruling: (survivor.option or survivor.approach) if ruling}
  - id: verdict
    stage: SYNTHESIZE
    ask: lead
    sees: [question, files, options, lessons, frame, conjectures, critiques, scores, ballots, survivor, losers]
    prompt: >-
      The surviving conjecture is "{{ survivor.approach }}". Write the verdict for a reader who
      heard none of this, from the criticisms that were really made. Lead with what to do. Give the
      reasons with their figures, and each criticism that landed with how it shaped the verdict.
      Name no critic.
    lead_in: {verdict: We recommend, key_criticisms: A criticism that landed is that}
    returns:
      verdict: text
      why_it_wins: [text, 2..6]
      key_criticisms: [text, 1..6]
      killed:
        - {because: text -- the criticism that eliminated it, lesson: text -- what to remember next time}
        - each losers | map(attribute='approach')
      leading_option_won: bool
  - stop: decided
    note: "{% if ruling %}The critics were deadlocked, so the choice went to the chair.{% endif %}"
    deliverable: verdict
    decision: final_count
    headline: "{% if ruling %}{{ survivor.option or survivor.approach }}, by the chair's ruling{% endif %}"
    deliberation: {recommendation: verdict.verdict}
    result:
      why_it_wins: verdict.why_it_wins
      key_criticisms: verdict.key_criticisms
      runner_up: (conjectures | by(scores.rows | map(attribute='seat') | select('in', losers | map(attribute='by')) | first)).approach
      scorecard: scores
      killed_conjectures: "verdict.killed | reshape({'option': '{about}', 'because': '{because}', 'lesson': '{lesson}'})"
    remember:
      lessons: >-
        (verdict.killed | reshape({'trigger': 'when recommending on ' ~ frame.domain, 'action': 'avoid {about} because {because}'})
        + verdict.key_criticisms | reshape({'trigger': 'when judging options on ' ~ frame.domain, 'action': 'check for this: {item}'})
        + [{'trigger': 'when sizing a decision about ' ~ frame.domain, 'action': 'note that the ' ~ depth ~ ' tier '
        ~ ('kept' if verdict.leading_option_won else 'changed') ~ ' the leading option'}])
        | adding({'domain': frame.domain, 'source': 'conjecture-criticism', 'evidence': question[:200]})

sections:
  Why it wins: why_it_wins
  Criticisms that landed: key_criticisms
  The runner-up: runner_up
  What was ruled out: killed_conjectures
  Scorecard: scorecard

output:
  result: {tier: depth}
