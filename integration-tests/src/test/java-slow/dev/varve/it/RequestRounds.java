package dev.varve.it;

import dev.varve.benchmark.Relay;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/**
 * The requests of a statement, in rounds. The relay holds every request until the statement has stopped sending, and
 * then lets them all through. So a request is in a later round only if it had to wait for an earlier one.
 */
record RequestRounds(List<List<String>> rounds) {
    /** How long the relay waits for a further request, in each try. */
    private static final List<Integer> QUIET_MILLIS = List.of(100, 300, 900, 2700);

    /**
     * A task that stalls for longer than the relay waits splits a round in two, but nothing can join two rounds. So the
     * statement is repeated, with ever longer waits, until its costs are as expected or the tries are used up.
     *
     * @param undo runs after each try
     */
    static RequestRounds of(Runnable statement, Runnable undo, Predicate<RequestRounds> expected) {
        for (Iterator<Integer> waits = QUIET_MILLIS.iterator(); ; ) {
            Holding gate = new Holding(waits.next());
            S3.withGate(gate, statement);
            undo.run();
            RequestRounds measured = new RequestRounds(List.copyOf(gate.rounds));
            if (expected.test(measured) || !waits.hasNext()) {
                return measured;
            }
        }
    }

    List<String> requests() {
        return rounds.stream().flatMap(List::stream).toList();
    }

    private static final class Holding implements Relay.Gate {
        private final List<List<String>> rounds = new ArrayList<>();
        private final int quietMillis;
        private List<String> held = new ArrayList<>();

        Holding(int quietMillis) {
            this.quietMillis = quietMillis;
        }

        @Override
        public synchronized Relay.Fate admit(Relay.Request request) throws InterruptedException {
            List<String> round = held;
            round.add(request.method() + " "
                    + request.target().replaceAll("^[^?]*/(?=data/|metadata/)|[0-9a-f-]{36}", ""));
            int arrived = round.size();
            while (held == round) {
                wait(quietMillis);
                if (held == round && round.size() == arrived) {
                    rounds.add(round);
                    held = new ArrayList<>();
                    notifyAll();
                }
            }
            return Relay.Fate.PASSED;
        }
    }
}
