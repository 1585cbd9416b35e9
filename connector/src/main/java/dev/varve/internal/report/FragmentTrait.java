package dev.varve.internal.report;

import java.util.Locale;

/**
 * Something about a fragment that the report points out. A fragment with several traits gets the colour of the first.
 */
enum FragmentTrait {
    LATE("Late", "Holds a row that arrived more than a day after it happened; an hour, in a table of hours."),
    UNCERTIFIED("Uncertified", "Is not known to be in the table's sort order, so an ordered read sorts it."),
    OVERLAPPING(
            "Overlapping",
            "Its sort keys interleave with those of another fragment of its partition, so an ordered read merges them."),
    DELETIONS("With deletions", "Still stores rows that have been deleted."),
    OVERLAYS("With overlays", "Has updated cells that a read patches in."),
    DUE("Due for maintain", "Would be compacted, folded or cut by data-retention.");

    private final String label;
    private final String meaning;

    FragmentTrait(String label, String meaning) {
        this.label = label;
        this.meaning = meaning;
    }

    String label() {
        return label;
    }

    String meaning() {
        return meaning;
    }

    /** Its class in the style sheet. */
    String style() {
        return name().toLowerCase(Locale.ROOT);
    }
}
