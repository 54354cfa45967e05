protocol: adversarial-planning
purpose: Two different models argue a plan, a command builds it, and the planner reviews the diff
committee: planning-pair
rubric: technical-plan
max_revisions: 0  # A locked plan is not rewritten behind the challenger's back.
inputs:
  success: {type: text, about: "What will be true when the task is done, if the question does not say."}
  plan: {type: text, about: "Your own plan, as the first draft."}
  executor: {type: command, about: "A command from config.yml, or an agent such as codex or claude-code. Without one the run ends at the plan."}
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
  - {stop: declined, when: not approval.proceed, deliverable: [], headline: "No plan: the run was not approved"}

  - id: brief
    when: not success
    ask: planner
    sees: [question, files, options, lessons, success, plan]
    temperature: 0
    prompt: >-
      Before you plan: does the task give a test or a result to be seen that shows when it is done?
      "Speed up search" is vague. "Make login return 401 for a wrong password" is testable. Do not
      supply a condition yourself, but count one that is plainly implied, or stated in a file.
    returns: {task_is: testable | vague}
  - id: gaps
    when: brief.task_is == 'vague'
    ask: planner
    sees: [question, files, options, lessons, success, plan]
    prompt: The task does not show when it is done. List what it must still say.
    lead_in: {missing: The task does not say}
    returns: {missing: [text, 1..6]}
  - stop: too_vague
    when: gaps
    escalate: true
    deliverable: []
    headline: Too vague to plan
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
        tools: all
        max_lookups: 16
        sees: [question, files, options, lessons, success, plan, challenge]
        prompt: >-
          {% if challenge %}The challenger is not satisfied. Amend the plan to meet that specific
          challenge, and leave the rest alone. If a part of the challenge is mistaken, show why in the
          summary. Give the whole plan again.{% else %}Draft the plan. Another model will attack it,
          and then an engineer who sees only the task and the plan will build it.{% endif %}
          {% if files %}Read the code that you would change, and what depends on it.{% endif %}
          In the summary, give the approach and why it beats the obvious alternative. Put the steps
          in an order that keeps things working. Each says exactly what changes, down to the
          functions, data and commands, and names its files and a check that can fail: a command or
          an observation with its expected result, never "looks right". Where you have not seen the
          code, say what you assume. Give each risk with how it would show and how to back out.
        returns:
          summary: text
          steps: [{action: text, files: [phrase, 0..30], check: text}, 1..30]
          risks: [text, 1..12]
          title: phrase -- what the plan does, in under twelve words
        lead_in: {summary: The plan is to, steps.action: We will, steps.check: Run, risks: It could go wrong if}
        small:
          prompt: >-
            {% if challenge %}Amend the plan to meet this challenge, and change nothing else:
            "{{ challenge.would_change_my_mind }}" Give the whole plan.{% else %}Draft the plan.{% endif %}
            Each step names its files and a check that can fail: a command or an observation with an
            expected result, never "looks right".
      - id: challenge
        ask: challenger
        tools: all
        max_lookups: 10
        sees: [question, files, options, lessons, success, plan, challenge]
        prompt: >-
          {% if challenge %}Recheck the plan against your earlier challenge, point by point, and see
          whether the amendment broke anything. This is the last round of argument, so raise nothing
          new unless it would sink the build.{% else %}Attack the plan before anything is built. Walk
          through its steps as if you were carrying them out, against any code that you can read. Look
          for a missing case, an untested assumption, a wrong order, or a check that would pass even
          if its step had failed. Put the costliest flaw first, each with its step and the input or
          event that would expose it. Leave style alone.{% endif %}
          Say exactly what would change your mind. You are satisfied if you would let it be built as
          it stands, and a sound plan deserves that.
        returns: {challenge: text, would_change_my_mind: text, satisfied: bool}
        lead_in: {challenge: The plan assumes that, would_change_my_mind: I would be convinced if}
        small:
          prompt: >-
            {% if challenge %}Recheck the plan against your earlier challenge.{% else %}Attack the
            plan's assumptions. Look for a missing case, an untested assumption, or a check that
            cannot fail.{% endif %} Say exactly what would change your mind. You are satisfied only
            if you would let it be built as it stands.
  - stop: planned
    when: not executor
    headline: "{{ draft.title | headline('Plan agreed' if challenge.satisfied else 'Plan disputed') }}"
    note: >-
      {% if not challenge.satisfied %}The challenger still objects after the last round.{% endif %}
      No executor was chosen, so the run ends at the plan. To build it, add --set executor=NAME.

  - id: execution
    stage: SYNTHESIZE
    exec: executor
    sees: [question, options, success, plan]
    prompt: >-
      Carry out the plan in this working folder, and run the check of each step. End with each
      check's real result, and with anything that you did differently and why.
  - id: review
    ask: planner
    sees: [question, files, options, lessons, success, plan, execution]
    prompt: >-
      Review what was really done: judge the diff and the output, not the plan. Read the diff as you
      would a stranger's, for bugs, missed cases and weakened tests. A check has passed only if the
      output shows it. List each way in which the diff departs from the plan, and whether that
      matters. Ship only if the diff itself meets the success condition.
    lead_in: {summary: The diff, deviations: "Unlike the plan, the diff"}
    returns:
      summary: text
      deviations: [text, 0..20]
      verdict: one of (['ship'] if execution.ok and execution.diff else []) + ['no_ship']
  - stop: ship
    when: review.verdict == 'ship'
    headline: "{{ draft.title | headline('Ready to ship' ~ ('' if challenge.satisfied else ', over an objection')) }}"
    note: "{% if not challenge.satisfied %}The planner passed the diff, but the challenger still objects to the plan.{% endif %}"
  - stop: no_ship
    escalate: true
    deliverable: []
    headline: "{{ draft.title | headline('Do not ship') }}"
    note: "{% if not execution.ok %}The command failed.{% elif not execution.diff %}The command changed nothing.{% endif %}"

lead:
  The task must still say: missing
  The plan: plan.title
  The open objection: open_objection
  What would settle it: open_objection.would_change_my_mind
sections:
  Where the diff departs from the plan: review.deviations
  The approach: plan.summary
  Your plan: own_plan
  Steps: plan.steps
  Risks: plan.risks
  The build: execution

output:
  deliverable: [plan, success]
  deliberation: {recommendation: "review.summary or (draft.summary if draft else plan)"}
  result:
    rounds: all.challenge | length or none
    converged: challenge.satisfied
    plan: plan
    own_plan: plan if review and not draft
    challenges: all.challenge
    open_objection: >-
      {'by': challenge.by, 'text': challenge.challenge, 'would_change_my_mind': challenge.would_change_my_mind}
      if challenge and not challenge.satisfied
    review: "{'ship': review.verdict == 'ship', 'deviations': review.deviations} if review"
    execution: execution
