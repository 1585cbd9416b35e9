package dev.varve.it;

import dev.varve.benchmark.Relay;
import java.util.ArrayList;
import java.util.List;

/**
 * The requests of a statement, in rounds. The relay holds every request until the statement has stopped sending, and
 * then lets them all through. So a request is in a later round only if it had to wait for an earlier one.
 */
record RequestRounds(List<List<String>> rounds) {
    private static final int QUIET_MILLIS = 100;

    static RequestRounds of(Runnable statement) {
        Holding gate = new Holding();
        S3.withGate(gate, statement);
        return new RequestRounds(List.copyOf(gate.rounds));
    }

    List<String> requests() {
        return rounds.stream().flatMap(List::stream).toList();
    }

    private static final class Holding implements Relay.Gate {
        private final List<List<String>> rounds = new ArrayList<>();
        private List<String> held = new ArrayList<>();

        @Override
        public synchronized Relay.Fate admit(Relay.Request request) throws InterruptedException {
            List<String> round = held;
            round.add(request.method() + " "
                    + request.target().replaceAll("^[^?]*/(?=data/|metadata/)|[0-9a-f-]{36}", ""));
            int arrived = round.size();
            while (held == round) {
                wait(QUIET_MILLIS);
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
