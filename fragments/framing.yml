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
      the grammar. If it proposes one thing, or asks whether something is so, its form is yes_or_no
      and the options are just those two. If it names alternatives or asks for a suggestion, as "Can
      you recommend a supplier?" does, its form is open. Then list the real alternatives, each in a
      few neutral words. Keep every one that the question names, in its own words. If it names none,
      give up to six distinct courses that an expert would weigh, doing nothing among them if that
      is one.
    returns: {form: yes_or_no | open, options: [phrase, 2..30]}
    check:
      - that: reply.form == 'yes_or_no' or reply.options | map('lower') | reject('in', ['yes', 'no', 'abstain']) | unique | length > 1
        else: An open question needs two or more real alternatives, other than yes and no.
    small:
      prompt: >-
        List all the alternatives for "{{ question | if_short or 'the question above' }}", in a few words each.
      returns: {form: yes_or_no | open, options: [phrase, 2..9]}
  - id: ballot
    into: options
    compute: ballot
    quiet: true
    with: {options: "options or (framing.options if framing.form == 'open')"}
