committee:
  name: Investment committee
  purpose: Weigh a deal's upside against its cost, its terms and what the seller leaves out
  members:
    - card: gil
      role: evidence_checker
      challenges: [frankie]
    - card: frankie
      challenges: [maya]
    - card: maya
      challenges: [carmen]
    - card: carmen
      challenges: [lena]
    - card: lena
      challenges: [gil]
  protocol: adversarial-committee
  rubric: decision-quality
