package dev.varve.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a mistyped one was meant to be. */
final class SpellingSuggestions {
    private static final int LETTERS_PER_EDIT = 5;
    private static final int MAX_EDITS = 2;

    private SpellingSuggestions() {}

    /**
     * Finds the closest name that is at most two edits away; short names allow fewer edits. Letter case and punctuation
     * are ignored.
     */
    static Optional<String> of(String typed, Collection<String> names) {
        String normalized = normalize(typed);
        return names.stream()
                .filter(name -> isNear(normalized, normalize(name)))
                .min(Comparator.comparingInt(name -> distance(normalized, normalize(name))));
    }

    /** Keeps only the letters and digits of a name, in lower case, and removes a leading {@code varve}. */
    static String normalize(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "").replaceFirst("^varve", "");
    }

    private static boolean isNear(String typed, String name) {
        return distance(typed, name) <= Math.min(MAX_EDITS, name.length() / LETTERS_PER_EDIT)
                || name.equals(typed + "column")
                || name.equals(typed + "columns");
    }

    /** The fewest insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
