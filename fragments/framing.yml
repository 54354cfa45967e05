purpose: Finds the options to vote on, unless they were given
parameters:
  role: clerk
  when: not options and question | forms != ['yes_or_no']

steps:
  - id: framing
    when: $when
    ask: $role
    sees: [question, files]
    temperature: 0
    prompt: >-
      Set the ballot for the question, and do not answer it. List the real alternatives, each in a
      few neutral words. Keep every one that the question names, in its own words. If it names none,
      give the distinct courses that an expert would weigh, doing nothing among them if that is one.
      {% if question | forms != ['open'] %}If it proposes one thing, or asks whether something is so,
      its form is yes_or_no and the options are just those two.{% endif %}
    returns: {form: one of question | forms, options: [phrase, 2..9]}
    check:
      - that: question | forms != ['open'] or reply.options | map('lower') | reject('in', ['yes', 'no']) | unique | length > 1
        else: The question cannot be answered yes or no. Name the real alternatives.
    small:
      prompt: >-
        List all the alternatives for "{{ question | gist }}", in a few words each. Leave out none that it names.
        {% if question | forms != ['open'] %}If it can be answered yes or no, list just those two.{% endif %}
      returns: {form: one of question | forms, options: [phrase, 2..4]}
  - id: ballot
    into: options
    compute: ballot
    quiet: true
    with: {options: "options or (framing.options if framing.form == 'open')"}
