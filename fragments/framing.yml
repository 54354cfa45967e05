purpose: Finds the options to vote on, unless they were given
parameters:
  role: clerk

steps:
  - id: framing
    when: not options
    ask: $role
    sees: [question, files]
    temperature: 0
    prompt: >-
      Set the ballot for the question, and do not answer it. Go by what the asker wants, and not by
      the grammar. If it proposes one thing, or asks if something is so, it asks "whether", and the
      options are just yes and no. If it names alternatives or seeks a suggestion, as "Can you
      recommend a supplier?" does, it asks "which", "what" or "how". Then list the real alternatives,
      each in a few neutral words. Keep every one that the question names, in its own words. If it
      names none, give up to six distinct courses that an expert would weigh, doing nothing among
      them if that is one.
    # The names are for a small model. It calls every question "yes or no" if that is on offer, and
    # under "options" it only rewords the question.
    returns: {asks: whether | which | what | how, names_of_all_options: [phrase, 2..30]}
    check:
      - that: >-
          reply.asks == 'whether'
          or reply.names_of_all_options | map('lower') | reject('in', ['yes', 'no', 'abstain']) | unique | length > 1
        else: Name two or more real alternatives or, if yes or no would answer it, say that it asks "whether".
    small:
      prompt: Do not answer the question. Does it ask whether, which, what or how?
      returns: {asks: whether | which | what | how, names_of_all_options: [phrase, 2..9]}
  - id: ballot
    into: options
    compute: ballot
    quiet: true
    with: {options: "options or (framing.names_of_all_options if framing.asks != 'whether')"}
