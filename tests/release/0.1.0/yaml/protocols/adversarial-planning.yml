protocol: adversarial-planning
purpose: Two different models argue a plan, a command builds it, and the planner reviews the diff
committee: planning-pair
rubric: technical-plan
max_revisions: 0  # A locked plan is not rewritten behind the challenger's back.
inputs:
  success: {type: text, about: "What will be true when the task is done, if the question does not say."}
  plan: {type: text, about: "Your own plan, as the first draft."}
  executor: {type: command, about: "A command from config.yml, or codex. Without one the run ends at the plan."}
roles:
  planner: 1
  challenger: {unlike: planner}

steps:
  - id: approval
    ask: human
    approval: true
    sees: [manifest]
    prompt: >-
      Start this run? It argues for two rounds at most{% if executor %}, and then runs
      "{{ executor }}" in a separate git worktree{% endif %}. The approval covers this run alone.
  - {stop: declined, when: not approval.proceed, deliverable: []}

  - id: brief
    when: not success
    ask: planner
    sees: [question, files, options, lessons, success, plan]
    temperature: 0
    prompt: >-
      Before you plan: does the task give a test or a result to be seen that shows when it is done?
      "Speed up search" is vague. "Make login return 401 for a wrong password" is testable. Do not
      supply a condition yourself.
    returns: {task_is: testable | vague}
  - id: gaps
    when: brief.task_is == 'vague'
    ask: planner
    sees: [question, files, options, lessons, success, plan]
    prompt: The task does not show when it is done. List what it must still say.
    lead_in: {missing: The task does not say}
    returns: {missing: [sentence, 1..3]}
  - stop: too_vague
    when: gaps
    escalate: true
    deliverable: []
    result: {missing: gaps.missing}
    note: The task states no success condition. Add one to it, or pass --set success="...".

  - id: debate
    repeat: 2  # The third round is the build itself.
    until: challenge.satisfied
    steps:
      - id: draft
        title: Plan
        when: challenge or not plan
        into: plan
        ask: planner
        sees: [question, files, options, lessons, success, plan, challenge]
        prompt: >-
          {% if challenge %}Amend the plan to meet this challenge, and change nothing else:
          "{{ challenge.would_change_my_mind }}" Give the whole plan.{% else %}Draft the plan.{% endif %}
          Each step names its files and a check that can fail: a command or an observation with an
          expected result, never "looks right".
        lead_in: {summary: The plan is to, steps.action: We will, steps.check: Run, risks: It could go wrong if}
        returns:
          summary: 2 sentences
          steps: [{action: sentence, files: [phrase, 0..4], check: sentence}, 1..8]
          risks: [sentence, 1..3]
      - id: challenge
        ask: challenger
        sees: [question, files, options, lessons, success, plan, challenge]
        prompt: >-
          {% if challenge %}Recheck the plan against your earlier challenge.{% else %}Attack the
          plan's assumptions. Look for a missing case, an untested assumption, or a check that
          cannot fail.{% endif %} Say exactly what would change your mind. You are satisfied only
          if you would let it be built as it stands.
        lead_in: {challenge: The plan assumes that, would_change_my_mind: I would be convinced if}
        returns:
          challenge: text
          would_change_my_mind: 2 sentences
          satisfied: bool
  - stop: planned
    when: not executor
    note: No executor was chosen, so the run ends at the plan. To build it, add --set executor=NAME.

  - id: execution
    stage: SYNTHESIZE
    exec: executor
    sees: [question, options, success, plan]
    prompt: Carry out the plan in this working folder, and run the check of each step.
  - id: review
    ask: planner
    sees: [question, files, options, lessons, success, plan, execution]
    prompt: >-
      Review what was really done: judge the diff and the output, not the plan. List each way in
      which the diff departs from the plan. Ship only if the diff itself meets the success condition.
    lead_in: {summary: The diff, deviations: "Unlike the plan, the diff"}
    returns:
      summary: 2 sentences
      deviations: [sentence, 0..4]
      verdict: one of (['ship'] if execution.ok and execution.diff else []) + ['no_ship']
  - {stop: ship, when: review.verdict == 'ship'}
  - stop: no_ship
    escalate: true
    deliverable: []
    note: "{% if not execution.ok %}The command failed.{% elif not execution.diff %}The command changed nothing.{% endif %}"

output:
  deliverable: [plan, success]
  deliberation: {recommendation: "review.summary or (draft.summary if draft else plan)"}
  result:
    rounds: all.challenge | length or none
    converged: challenge.satisfied
    plan: plan
    challenges: all.challenge
    review: "{'ship': review.verdict == 'ship', 'deviations': review.deviations} if review"
    execution: execution
