# It grades how well a client was judged, not how good the client is, so a sound "decline" passes.
rubric:
  id: client-evaluation
  name: Client evaluation
  criteria:
    resource_efficiency:
      weight: 0.20
      scale: 1-5
      description: It weighs what the engagement takes against what it brings.
      checks:
        - Does the work mention what the engagement would earn or cost?
        - Does the work consider the team's time or capacity?
    risk_level:
      weight: 0.30
      scale: 1-5
      description: It sees the risks and deals with them.
      checks:
        - Does the work name a specific risk of this client?
        - Does the work say how to limit or avoid that risk?
    strategic_alignment:
      weight: 0.25
      scale: 1-5
      description: It ties the decision to the firm's own aims.
      checks:
        - Does the work say clearly whether to take the client?
        - Does the work give a reason that concerns the firm's own goals?
    stakeholder_impact:
      weight: 0.25
      scale: 1-5
      description: It counts the people affected, and the members who disagreed.
      checks:
        - Does the work consider staff or existing clients?
        - Does the work state an objection to its own decision?
    accuracy:
      weight: 0
      required: true
      description: It states nothing false, and draws nothing false from what is true.
      checks:
        - Does the work use its facts and figures correctly?
  thresholds:
    accept: 3.5
    reject: 2.0
