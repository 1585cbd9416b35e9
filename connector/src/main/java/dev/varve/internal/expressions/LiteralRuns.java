package dev.varve.internal.expressions;

import dev.varve.internal.types.Value;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Collects the runs of literal characters in a pattern, each of which a matching string must contain. */
final class LiteralRuns {
    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    private final boolean ignoreCase;
    private final List<SearchQuery> required = new ArrayList<>();
    private final StringBuilder run = new StringBuilder();
    private boolean atStart;

    /** {@code anchored} says whether the pattern must match from the start of the string. */
    LiteralRuns(boolean ignoreCase, boolean anchored) {
        this.ignoreCase = ignoreCase;
        atStart = anchored;
    }

    void add(int codePoint) {
        // Patterns are matched against decoded text, in which this character stands for any invalid bytes.
        if (codePoint == REPLACEMENT_CHARACTER) {
            gap();
        } else {
            run.appendCodePoint(codePoint);
        }
    }

    /** Ends the current run, because characters that are not known may follow. */
    void gap() {
        endRun(false);
    }

    void require(SearchQuery query) {
        gap();
        required.add(query);
    }

    /** {@code anchored} says whether the pattern must match up to the end of the string. */
    SearchQuery finish(boolean anchored) {
        endRun(anchored);
        return SearchQuery.allOf(required);
    }

    private void endRun(boolean atEnd) {
        if (!run.isEmpty()) {
            Value.Bytes text = new Value.Bytes(run.toString().getBytes(StandardCharsets.UTF_8));
            required.add(new SearchQuery.Text(text, atStart, atEnd, ignoreCase));
        }
        run.setLength(0);
        atStart = false;
    }
}
