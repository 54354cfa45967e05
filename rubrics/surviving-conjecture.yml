rubric:
  id: surviving-conjecture
  name: Surviving conjecture
  criteria:
    verdict:
      weight: 0.40
      scale: 1-5
      description: It gives a verdict on the decision that was put.
      checks:
        - Does the work answer the question that was asked?
        - Does the work recommend a specific action?
    reasons:
      weight: 0.30
      scale: 1-5
      description: It says why the winner wins.
      checks:
        - Does the work give a reason that is specific to this case?
    criticism:
      weight: 0.30
      scale: 1-5
      description: A real rival was tried, and lost for a cause.
      checks:
        - Does the work name an alternative?
        - Does the work say why an alternative lost?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0
    reject: 2.5
