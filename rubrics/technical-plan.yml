rubric:
  id: technical-plan
  name: Technical plan
  criteria:
    fit:
      weight: 0.35
      scale: 1-5
      description: It solves the problem that was stated.
      checks:
        - Does the work answer the question that was asked?
        - Does the work name the specific code, file or design to change?
    steps:
      weight: 0.25
      scale: 1-5
      description: Someone else could carry it out.
      checks:
        - Does the work list concrete steps?
    verification:
      weight: 0.25
      scale: 1-5
      description: It can be shown to have failed.
      checks:
        - Does the work give a test or check with an expected result?
    risks:
      weight: 0.15
      scale: 1-5
      description: It knows what could go wrong.
      checks:
        - Does the work name a specific risk?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0
    reject: 2.5
