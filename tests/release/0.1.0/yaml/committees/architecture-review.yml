committee:
  name: Architecture review
  purpose: Judge a technical design by who must build it, run it, defend it and live with it
  members:
    - card: kit
      challenges: [noor]
    - card: noor
      challenges: [tammy]
    - card: sasha
      challenges: [kit]
    - card: vic
      challenges: [sasha]
    - tammy
  protocol: adversarial-committee
  rubric: decision-quality
