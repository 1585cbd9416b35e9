package dev.varve.internal.expressions;

import java.util.PrimitiveIterator;

/** Finds the literals that a string must contain in order to match a {@code LIKE} pattern. */
public final class LikeLiterals {
    private LikeLiterals() {}

    /** Asks for nothing if the pattern is invalid, so that Spark still meets a row and reports the error. */
    public static SearchQuery of(String pattern, char escape, boolean ignoreCase) {
        LiteralRuns runs = new LiteralRuns(ignoreCase, true);
        for (PrimitiveIterator.OfInt rest = pattern.codePoints().iterator(); rest.hasNext(); ) {
            int next = rest.nextInt();
            if (next == escape) {
                int escaped = rest.hasNext() ? rest.nextInt() : -1;
                if (escaped != escape && !isWildcard(escaped)) {
                    return SearchQuery.anything();
                }
                runs.add(escaped);
            } else if (isWildcard(next)) {
                runs.gap();
            } else {
                runs.add(next);
            }
        }
        return runs.finish(true);
    }

    private static boolean isWildcard(int codePoint) {
        return codePoint == '%' || codePoint == '_';
    }
}
