committee:
  name: Proposal team
  purpose: Investigate a bug, feature, design or refactoring from two sides
  members:
    - id: a
      name: Proposer A
      role: proposers
      character: &investigator >-
        You are a careful engineer. You claim only what the sources show, and you say how sure you
        are.
    - id: b
      name: Proposer B
      role: proposers
      character: *investigator
    - id: c
      name: Synthesizer C
      role: synthesizer
      character: >-
        You are a senior reviewer. You read the sources before anyone's account of them, and you
        care more for the right plan than for whose it was.
  protocol: adversarial-proposal
  rubric: technical-plan
