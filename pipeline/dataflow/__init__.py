"""Follows a value back to where it is written: a literal, or the call that made it.

The resolver knows that an argument is a string. This package finds out which string, so that a framework can say which
URL a route has or which topic a message goes to. `Dataflow` in `engine.py` is the way in. There is one for each
program, and all frameworks share it.

Assumptions:

- There is no control flow. A variable or field may hold any of the values that are assigned to it, so every result is
  a list of alternatives. The walkers have already replaced local variables by what they hold.
- Values are followed backwards, and only on demand. Nothing is run.
- What cannot be followed is never guessed. It is its own origin, and in a string it is a named hole: `/users/{id}`.
- No library is known here. What `os.getenv` or `fmt.Sprintf` does arrives as `Rules` from `pipeline/frameworks`.
- Every search ends, by the limits in `budget.py`. Results are memoised, and are the same in whatever order they are
  asked for; `memo.py` says how. Types come from the resolver's evaluator, whose own memo is outside that promise.

A worked example. Which topic is published to here?

    PREFIX = os.getenv("PREFIX", "shop")

    def publish(event):
        producer.send(f"{PREFIX}.{event}")

    def pay():
        publish("paid")

1. `Code.named(["send"])` finds the call's `Site`, and `Term.at(site)` makes it a `Term`: an expression of a file.
2. `Dataflow.callee_names` gives `kafka.KafkaProducer.send`, so this is the call that the framework means.
3. `Dataflow.select(call, "0 topic")` picks the f-string, by the selector syntax in `selectors.py`.
4. `Dataflow.texts` hands it to `Strings.fold`, which folds each part of a template by itself:
   - For `PREFIX`, `Origins.of` steps from the name to what is assigned to it, and stops at the call of `os.getenv`.
     The rules say that this function has the effect `DEFAULT`, so it folds to its second argument, `shop`.
   - For `event`, `Origins.of` reaches a parameter. No caller is known, so it tells the `Context` that `publish` is
     unbound, and the part becomes a hole. The text is `shop.{event}`.
5. The framework asked inside `Dataflow.for_each_caller`, and is not satisfied with a hole. So `Callers.of(publish)` is
   searched, and steps 2 to 4 are repeated with the call in `pay` assumed. `PREFIX` comes from the `Memo` this time,
   and `event` leads to `"paid"`.
6. The result is `shop.paid`, with the call that was assumed. The framework draws its edge from `pay`.
"""
