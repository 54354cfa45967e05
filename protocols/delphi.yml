# The panel never meets. Each member hears only the statistics and the others' unsigned reasons.
protocol: delphi
purpose: Anonymous rounds of estimates, until they converge
rubric: sound-estimate
inputs:
  tolerance:
    type: number
    about: >-
      The widest gap between the quartiles that counts as convergence, in the estimate's unit. By
      default 10 points for a probability, and the facilitator's choice for a quantity.
requires:
  - that: tolerance is none or tolerance >= 0
    else: The tolerance is a distance, and cannot be negative. Set it to 0 or more.
roles:
  members: 3..25
  facilitator: {brief: You run a Delphi panel. You give no estimate and take no side.}

steps:
  # A panel estimates one number, so a secret ballot picks the option to put a probability on.
  - id: narrowing
    when: options
    steps:
      - id: preferences
        title: Secret ballot
        ask: members
        private: true
        sees: [question, files, lessons, options]
        prompt: >-
          Vote for the option that is most likely to prove the right answer. The panel will then
          estimate how likely the winner is to be right.
        returns: {vote: choice}
      - {id: poll, compute: tally, with: {votes: preferences, options: options}}
      # The facilitator sees this, and not the poll, which names the voters.
      - id: shortlist
        compute: first
        quiet: true
        with:
          of: >-
            {'votes': poll.counts,
             'eligible': poll.winner or options | reject('in', poll.counts | keys(0))}

  - id: framing
    ask: facilitator
    sees: [question, files, options, shortlist]
    temperature: 0
    prompt: >-
      State the one number that the panel will estimate, so exactly that no two members could read
      it differently. Do not hint at its value.
      {% if options %}It is the probability that the option with most votes is the right answer.
      Name that option, and break any tie yourself.{% else %}If the question asks how much, how many
      or how long, it is that quantity. If it can be answered yes or no, it is the probability that
      yes is the right answer. Otherwise it is the number on which the answer most depends.{% endif %}
    returns:
      kind: one of ['probability'] if options else ['quantity', 'probability']
      option: one of shortlist.eligible
      measure: text -- what is estimated, in one statement
      unit: phrase -- "percent" for a probability
      tolerance: number -- the widest gap between two estimates, in that unit, that would not matter
    check:
      - {that: reply.tolerance >= 0, else: The tolerance is a distance. Give 0 or more.}
  - id: scale
    compute: first
    quiet: true
    with:
      of: >-
        {'kind': framing.kind, 'option': framing.option, 'measure': framing.measure,
         'unit': 'percent' if framing.kind == 'probability' else framing.unit,
         'tolerance': tolerance if tolerance is not none
                      else 10 if framing.kind == 'probability' else framing.tolerance}

  - id: rounds
    repeat: 4
    until: statistics.converged
    steps:
      - id: estimates
        ask: members
        anonymous: true
        tools: all
        max_lookups: 4
        sees: [question, files, lessons, options, scale, estimates, statistics]
        prompt: >-
          This is round {{ round }} of an anonymous panel. Estimate this, in {{ scale.unit }}:
          {{ scale.measure }}
          {% if round == 1 %}You are answering alone. Start from how such cases usually turn out,
          break the number into parts that are easier to judge, and adjust for the facts of this
          one. Show your working. An estimate is your judgement and not an invented
          figure, so give one even if the facts are thin.{% else %}Above are the last round's
          estimates and their statistics. Move for a fact or an argument that you had missed, and
          never just to be nearer the median. Say what moved you, or why you hold. If you end
          outside the quartiles, say what the others are missing.{% endif %}
          Let your outlook decide what you examine, and then give the number that you would bet on.
          Write nothing that shows who you are.
        returns:
          reason: text -- the facts and assumptions that lead to your number
          estimate: number
        check:
          - that: scale.kind == 'quantity' or (reply.estimate >= 0 and reply.estimate <= 100)
            else: A probability is a percentage from 0 to 100.
      - id: statistics
        compute: spread
        with: {of: estimates | map(attribute='estimate'), tolerance: scale.tolerance}

  # Code keeps the outliers' own words, so that the report cannot smooth them away.
  - id: outliers
    compute: first
    with:
      # The outer list is there because `first` would otherwise keep only the first outlier.
      of: >-
        [[estimates | selectattr('estimate', 'lt', statistics.lower_quartile),
          estimates | selectattr('estimate', 'gt', statistics.upper_quartile)]
         | flatten | sort(attribute='estimate')
         | reshape({'estimate': '{estimate} ' ~ scale.unit, 'reason': '{reason}'})]
  - id: report
    stage: SYNTHESIZE
    ask: facilitator
    anonymous: true
    sees: [question, files, options, scale, all estimates, all statistics, outliers]
    prompt: >-
      Write the panel's report for a reader who sees nothing else. Its estimate is the last median,
      {{ statistics.median }} {{ scale.unit }}, and the middle half of the panel lies from
      {{ statistics.lower_quartile }} to {{ statistics.upper_quartile }}. Give those figures as they
      are, the facts behind them, and what the reader should do.
      {% if statistics.converged %}The panel converged, which shows agreement and not
      accuracy.{% else %}The panel did not converge. Say so first, and advise planning for the whole
      range.{% endif %}
      Put the case for a lower and for a higher figure as strongly as their authors did. Name no member.
    returns:
      recommendation: text
      key_tensions: [text -- why some estimates are lower or higher than the rest, 0..8]
      evidence_gaps: [text -- an unknown fact that would narrow the range, 1..8]
      would_change: text -- what news would move the estimate, and which way
    small:
      returns:
        recommendation: 4 sentences
        key_tensions: [sentence -- why some estimates are lower or higher than the rest, 0..3]
        evidence_gaps: [sentence -- an unknown fact that would narrow the range, 1..3]
        would_change: sentence -- what news would move the estimate, and which way
  - stop: converged
    when: statistics.converged
    note: &range >-
      The panel {% if statistics.converged %}converged in round {{ all.statistics | length }}{% else %}did
      not converge in {{ all.statistics | length }} rounds{% endif %}. The middle half of its estimates run from
      {{ statistics.lower_quartile }} to {{ statistics.upper_quartile }} {{ scale.unit }}, and all of
      them from {{ statistics.lowest }} to {{ statistics.highest }}.
  - {stop: not_converged, note: *range}

lead: {What was estimated: scale.measure}
sections:
  Outside the middle half: outliers
  The median, round by round: median_by_round

output:
  headline: >-
    {% if not statistics.converged %}No consensus, around {% endif %}{{ statistics.median }}
    {{ scale.measure | headline(scale.unit ~ (' for ' ~ scale.option if scale.option else '')) }}
  deliverable: [report, scale, statistics, outliers]
  deliberation: report
  result:
    scale: scale
    estimate: statistics
    outliers: outliers
    median_by_round: all.statistics | map(attribute='median')
