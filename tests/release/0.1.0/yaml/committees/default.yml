committee:
  name: The adversarial committee
  purpose: Five members whose values cannot all be satisfied, for any hard question
  members: [maya, frankie, joe, vic, tammy]
  protocol: adversarial-committee
  rubric: decision-quality
