committee:
  name: Hiring panel
  purpose: Test the case for a hire on evidence about the job. It advises, and people decide
  members:
    - card: priya
      challenges: [vic]
    - card: vic
      challenges: [priya]
    - card: noor
      surfaces: What the job needs each day, and who covers the gaps
      challenges: [gil]
    - card: gil
      challenges: [ezra]
    - card: ezra
      surfaces: Bias, double standards, anything that has no bearing on the job
      challenges: [noor]
  protocol: adversarial-committee
  rubric: decision-quality
