# Two isolated proposers and a synthesizer, after SirTheOracle's forge-toolkit.
protocol: adversarial-proposal
purpose: Two proposers investigate unseen by each other, and a third reconciles them into a plan
committee: proposal-team
rubric: technical-plan
inputs:
  problem_type:
    type: bug_fix | feature | architecture | refactoring
    about: It selects the pair of strategies. The lead detects it when it is not set.
  interactive: {type: bool, default: false, about: Pause before the synthesis and the reviews.}
  strategies:
    type: data
    about: The two strategies for each type of problem.
    default:
      bug_fix:
        - {id: a, name: Proposer A, brief: "Trace forward: start at the input and follow it until it goes wrong."}
        - {id: b, name: Proposer B, brief: "Trace backward: start at the symptom and ask what produced it."}
      feature:
        - {id: a, name: Proposer A, brief: "Minimal viable: find the least that does the job."}
        - {id: b, name: Proposer B, brief: "Robust: design for the edge cases and failures."}
      architecture:
        - {id: a, name: Proposer A, brief: "Simplicity: choose the design with the fewest parts."}
        - {id: b, name: Proposer B, brief: "Scalability: choose the design that holds at ten times the load."}
      refactoring:
        - {id: a, name: Proposer A, brief: "Incremental: get there in small steps that each keep working."}
        - {id: b, name: Proposer B, brief: "Clean break: replace what is wrong in one move."}
roles:
  lead: {brief: You route the work and propose nothing.}
  proposers: {seats: 2, from: "strategies[problem_type or triage.problem_type]"}
  synthesizer: 1
isolation:
  # Each review is written by someone who has read both proposals. `via` admits that.
  - keep: proposers
    from: [others proposals, others reviews, others feedback, survey, synthesis]
    via: [reviews]
  - {keep: survey, from: [proposals]}

steps:
  - id: triage
    when: not problem_type
    ask: lead
    sees: [question]
    temperature: 0
    prompt: >-
      Say in a few words what is asked for, and then classify it. A bug_fix repairs wrong
      behaviour, a feature adds behaviour, architecture chooses between designs, and refactoring
      reshapes code that already works.
    lead_in: {request: We are asked to}
    returns:
      request: text
      problem_type: bug_fix | feature | architecture | refactoring
  - id: proposals
    ask: proposers
    quorum: 1
    tools: all
    max_lookups: 16
    sees: [question, files, options, lessons]
    prompt: >-
      Investigate the problem by your strategy, on your own.
      {% if files %}Follow that route through the sources, and read the code before you say what it does.
      Tie each finding to a short passage that you have read, copied exactly, and say how sure you are.{% endif %}
      In the analysis, say what is really going on: for a bug, the chain from cause to symptom and
      what you ruled out; for a change, the needs and constraints, and the alternatives that you
      rejected. Say what you could not see. Then plan the change{% if options %}, choosing among the options{% endif %},
      so that another engineer could make it without asking you anything. Name the files and
      functions in each step, and give code where words would leave doubt.
    lead_in: &plan_lead_ins
      analysis: The core of the problem is that
      approach: The way to solve it is to
      risks: This change would go wrong if
      tests: Check that
    returns: &plan
      findings: [{source: citation, claim: text, confidence: high | medium | low}, 1..15]
      analysis: text
      approach: text
      steps: [text, 1..30]
      risks: [text, 1..12]
      tests: [text -- a test that shows the change to work or guards what worked before, 1..12]
    small:
      prompt: >-
        Investigate the problem by your strategy, on your own.
        {% if files %}Tie each finding to a short passage of a file, copied exactly.{% endif %}
        Then say what is really going on, and plan the change{% if options %}, choosing among the options{% endif %}.
  - id: overlap
    title: Convergence check
    when: proposals | length == 2
    ask: lead
    sees: [question, proposals]
    temperature: 0
    prompt: >-
      Compare the two proposals by their substance. They are the same only if no real choice is left
      between them.
    returns:
      difference: text -- the largest difference between them
      same_finding: bool -- they agree on the root cause or the main need
      same_approach: bool
  - id: first_checkpoint
    when: interactive
    ask: human
    sees: [proposals, overlap]
    prompt: Go on to the synthesis? Any guidance goes to the synthesizer.
    returns: &gate {proceed: bool, guidance: optional text}
  - stop: declined
    when: interactive and not first_checkpoint.proceed
    headline: &stopped "No plan: the chair stopped the run"
    note: The proposals were not reconciled.
    deliverable: []

  - id: short_path
    when: not overlap or (overlap.same_finding and overlap.same_approach)
    stage: SYNTHESIZE
    steps:
      - id: checked_plan
        title: Final plan
        into: final_plan
        ask: synthesizer
        tools: all
        max_lookups: 10
        sees: [question, files, options, lessons, proposals, first_checkpoint]
        prompt: >-
          Nobody has opposed this approach, so nobody has tested it. Check it against the sources
          for blind spots and missed risks, and then write the final plan. Whoever builds it will see
          nothing else, so give it in full, with the files and functions in each step.
        lead_in: *plan_lead_ins
        returns:
          blind_spots: [text, 1..10]
          <<: *plan
          title: &title phrase -- what the plan does, in under twelve words
      - stop: converged
        when: overlap
        note: The proposals converged, so they had one review and no rounds of feedback.
      - stop: unopposed
        note: "{{ absent[0].seat | name }} failed, so the other proposal was reviewed alone."

  - id: survey
    stage: DEBATE
    ask: synthesizer
    tools: all
    max_lookups: 12
    sees: [question, files, options, lessons]
    prompt: >-
      You have read no proposal yet. Study the sources, and note what any solution must get right:
      how the thing works now, what depends on it, and where the obvious change would go wrong.
    returns: {observations: [{source: citation, claim: text}, 1..15]}
  - id: synthesis
    ask: synthesizer
    tools: all
    max_lookups: 8
    sees: [question, files, options, lessons, proposals, first_checkpoint, survey]
    prompt: >-
      Build the best plan from both proposals and your own survey. Read for yourself any passage
      that you rely on or cite. Where they conflict, let the sources decide and say why. Do
      not split the difference. Add what both missed. Give the plan in full, with the files and
      functions in each step.
    lead_in: *plan_lead_ins
    returns: *plan
  - id: reviews
    ask: synthesizer
    per: proposers
    private: true
    quorum: 1
    tools: all
    max_lookups: 3
    sees: [question, files, options, lessons, proposals, first_checkpoint, survey, synthesis]
    prompt: >-
      Write a private review of the proposal by {{ target | name }}, and address its author as "you".
      Say what holds up. Then give each problem, the gravest first, with the evidence from the
      sources and what you would do instead, so that the author can dispute it. End with the question
      whose answer would most change your plan. The author must not learn that other work exists, so
      neither name nor quote another proposal or your synthesis: give each point as your own.
    lead_in: {strengths: You are right that, problems: You overlook that, question: How would you}
    returns:
      strengths: text
      problems: [text, 0..10]
      question: text
    check:
      - that: >-
          reply is not mentioning(proposers | reject('eq', target) | map('name') + ['other proposal',
          'both proposals', 'other proposer', 'proposal B' if target == 'a' else 'proposal A'])
        else: It mentions the other proposal. Review this one as if it were the only one.
      - that: reply is not quoting(proposals | rejectattr('by', 'eq', target), [proposals | by(target), question, survey])
        else: It quotes the other proposal. Make the point in new words of your own.
    small:
      prompt: >-
        Write a private review for {{ target | name }}, whose approach is:
        "{{ (proposals | by(target)).approach }}" Address its author as "you". The author must not
        learn that other work exists, so neither name nor quote it: give each point as your own.
      returns: {strengths: text, problems: [text, 1..10], question: text}
  - id: second_checkpoint
    when: interactive
    ask: human
    sees: [synthesis, reviews]
    prompt: Send the reviews to the proposers? Any guidance goes to the synthesizer.
    returns: *gate
  - stop: declined
    when: interactive and not second_checkpoint.proceed
    headline: *stopped
    note: The synthesis is a draft, which the proposers have not answered.
    deliverable: []
    result: synthesis
  - id: feedback
    ask: proposers
    who: reviews | map(attribute='to')
    quorum: 0
    tools: all
    sees: [question, files, options, lessons, own proposals, received reviews]
    prompt: >-
      Answer the review of your proposal, and its question. Check each point against the sources.
      Accept what it gets right, and object wherever the sources are on your side, with the evidence.
    lead_in: {accepted: I accept that, objections: I object that}
    returns:
      accepted: text
      objections: [text, 0..10]
      answer: optional text -- to the reviewer's question
    small:
      returns: {accepted: text, objections: [text, 0..10]}
  - id: reconciliation
    title: Final plan
    into: final_plan
    stage: SYNTHESIZE
    ask: synthesizer
    tools: all
    sees: [question, files, options, lessons, proposals, first_checkpoint, survey, synthesis, reviews, second_checkpoint, feedback]
    prompt: >-
      You will be inclined to favour your own synthesis, so guard against that. Put each objection
      in its strongest form before you rule on it, and ask whether you would accept it had it been
      your own idea. Look hardest at a point that both proposers make, unless one of them took it
      from your review.
      {% if feedback | length < 2 %}Not every proposer answered. Do not read silence as agreement.{% endif %}
      Then write the final plan. Whoever builds it will see nothing else, so give it in full, with
      the files and functions in each step.
    lead_in: *plan_lead_ins
    returns:
      objections:
        - {strongest_form: text, ruling: accepted | in_part | rejected, because: text}
        - each feedback | map(attribute='objections') | flatten
      <<: *plan
      title: *title
  - stop: reconciled
    note: >-
      {% if feedback | length < 2 %}The plan has no feedback from
      {{ proposers | reject('in', feedback | map(attribute='by')) | map('name') | join(' or ') }}.
      {% else %}It reconciles two proposals that differed.{% endif %}

lead: {The plan: final_plan.title}
sections:
  Steps: final_plan.steps
  Tests: final_plan.tests
  Risks: final_plan.risks
  Blind spots in the proposals: final_plan.blind_spots
  Analysis: final_plan.analysis
  Findings: final_plan.findings
  Rulings on the objections: final_plan.objections
  The draft: synthesis
  The proposals: proposals

output:
  headline: "{{ final_plan.title | headline('Plan') }}"
  deliverable: final_plan
  deliberation: {recommendation: final_plan.approach}
  result:
    problem_type: problem_type or triage.problem_type
    final_plan: final_plan
    proposals: proposals if not final_plan
  folder: .dev/proposals/{{ question | slug }}
  files:
    problem-statement.md: question
    proposal-A.md: proposals | by('a')
    proposal-B.md: proposals | by('b')
    proposal-C.md: synthesis
    review-for-A.md: reviews | to('a')
    review-for-B.md: reviews | to('b')
    final-plan.md: final_plan
