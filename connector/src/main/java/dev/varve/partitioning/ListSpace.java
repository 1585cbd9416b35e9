package dev.varve.partitioning;

import dev.varve.VarveException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A partition for each of a list of values. Windows follow the order of the list, and values are case-sensitive.
 *
 * @param column the name of the column
 * @param values the only values that the column may hold, as text
 * @param allowWindow whether one job may write several partitions
 */
public record ListSpace(String column, List<String> values, boolean allowWindow) implements PartitionSpace {
    static final String KIND = "list";
    private static final int LISTED = 30;

    /** Refuses an empty list and a repeated value. */
    public ListSpace {
        values = List.copyOf(values);
        String subject = "The partition values of " + Sql.name(column);
        if (values.isEmpty()) {
            throw VarveException.of(SpaceJson.INVALID, subject + " are empty.", "List at least one.");
        }
        Set<String> seen = new HashSet<>();
        for (String value : values) {
            if (!seen.add(value)) {
                throw VarveException.of(SpaceJson.INVALID, subject + " hold '" + value + "' twice.", "List each once.");
            }
        }
    }

    /** A space in which each job writes one partition. */
    public static ListSpace of(String column, List<String> values) {
        return new ListSpace(column, values, false);
    }

    /** A copy of this space in which one job may write several partitions. */
    public ListSpace allowingWindows() {
        return new ListSpace(column, values, true);
    }

    /** Every partition, in order. */
    public List<ListKey> keys() {
        return values.stream().map(ListKey::new).toList();
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    public ListKey key(String text) {
        int index = indexOf(text);
        if (index < 0) {
            throw unknown("'" + text + "' is not a partition value");
        }
        return new ListKey(values.get(index));
    }

    /**
     * Reads a window. If the text is itself a declared value, it means that value. So if {@code a..b} is a value, write
     * {@code a .. b} for the window from {@code a} to {@code b}.
     */
    @Override
    public ListWindow window(String text) {
        if (indexOf(text) >= 0 || !text.contains(WindowRules.DOTS)) {
            return new ListWindow(List.of(key(text)));
        }
        List<Ends> readings = new ArrayList<>();
        for (int at = text.indexOf(WindowRules.DOTS); at >= 0; at = text.indexOf(WindowRules.DOTS, at + 1)) {
            Ends ends =
                    new Ends(indexOf(text.substring(0, at)), indexOf(text.substring(at + WindowRules.DOTS.length())));
            if (ends.first() >= 0 && ends.last() >= 0) {
                readings.add(ends);
            }
        }
        if (readings.isEmpty()) {
            throw unknown("An end of the window '" + text + "' is not a partition value");
        }
        if (readings.size() > 1) {
            throw VarveException.of(
                    WindowRules.INVALID,
                    "The window '" + text + "' can be read in more than one way, since values hold dots.",
                    "Put spaces around the two dots that divide it.");
        }
        Ends ends = readings.get(0);
        List<ListKey> keys = keys();
        if (ends.first() > ends.last()) {
            throw WindowRules.reversed(keys.get(ends.first()), keys.get(ends.last()));
        }
        return new ListWindow(keys.subList(ends.first(), ends.last() + 1));
    }

    @Override
    public void check(@Nullable Window window, String table) {
        WindowRules.checkAllowed(
                requireOwnWindow(WindowRules.require(window, table, values.get(0))), allowWindow, table);
    }

    @Override
    public boolean compatible(PartitionSpace other) {
        if (!(other instanceof ListSpace list) || allowsSeveralKeys() != list.allowsSeveralKeys()) {
            return false;
        }
        // Where every window is one key, the order of the values makes no difference.
        return allowsSeveralKeys()
                ? values.equals(list.values)
                : Set.copyOf(values).equals(Set.copyOf(list.values));
    }

    @Override
    public String rowFilter(Window window) {
        return requireOwnWindow(window).keys().stream()
                .map(key -> Sql.text(key.value()))
                .collect(Collectors.joining(", ", "(" + Sql.name(column) + " IN (", "))"));
    }

    private boolean allowsSeveralKeys() {
        return allowWindow && values.size() > 1;
    }

    private ListWindow requireOwnWindow(Window window) {
        if (window instanceof ListWindow run && Collections.indexOfSubList(keys(), run.keys()) >= 0) {
            return run;
        }
        throw unknown("The window " + window + " is not a run of the partition values");
    }

    private int indexOf(String text) {
        int exact = values.indexOf(text);
        return exact >= 0 ? exact : values.indexOf(text.strip());
    }

    private VarveException unknown(String problem) {
        String listed = values.stream().limit(LISTED).collect(Collectors.joining("', '", "'", "'"));
        return VarveException.of(
                "VARVE_UNKNOWN_PARTITION_VALUE",
                problem + " of " + Sql.name(column) + ".",
                "Use one value, or first..last, of: " + listed
                        + (values.size() > LISTED ? " and " + (values.size() - LISTED) + " more." : "."));
    }

    private record Ends(int first, int last) {}
}
