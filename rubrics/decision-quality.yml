# It grades the reasoning, not the answer: a well-argued no passes as easily as a well-argued yes.
rubric:
  id: decision-quality
  name: Decision quality
  criteria:
    answer:
      weight: 0.30
      scale: 1-5
      description: It answers the question that was asked.
      checks:
        - Does the work answer the question that was asked?
        - Does the work recommend a specific action?
    reasons:
      weight: 0.30
      scale: 1-5
      description: The answer rests on the facts of this case.
      checks:
        - Does the work give a specific reason for its answer?
        - Does the work use a specific fact from the question or files?
    dissent:
      weight: 0.20
      scale: 1-5
      description: It faces the case against it.
      checks:
        - Does the work name a specific risk or trade-off?
    uncertainty:
      weight: 0.20
      scale: 1-5
      description: It is honest about what is not known.
      checks:
        - Does the work name a specific fact that is still unknown?
        - Does the work say what would change the decision?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 4.0
    reject: 2.5
