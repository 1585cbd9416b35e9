package dev.varve.internal.config;

import dev.varve.VarveException;
import java.io.Serializable;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The options of one statement. Names ignore letter case. A misspelling of one of Varve's options is refused, and so is
 * an option that the statement cannot honour (see {@link OptionDefinition}). Any other name is accepted.
 */
public final class Options implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private Options() {}

    /** The options of a read whose kind is not known yet. */
    public static Options forRead(Map<String, String> options) {
        return of(OptionUse.reads(), options);
    }

    /** The options of a write whose kind is not known yet. */
    public static Options forWrite(Map<String, String> options) {
        return of(OptionUse.writes(), options);
    }

    public static Options of(OptionUse use, Map<String, String> options) {
        return of(EnumSet.of(use), options);
    }

    /**
     * Adds those of Varve's options that are stored with the table's name. It fails if an option has different values
     * in the two.
     */
    public Options and(Options stored) {
        Options both = new Options();
        both.values.putAll(values);
        stored.values.forEach((name, value) -> OptionNames.ours(name).ifPresent(ours -> both.put(ours, ours, value)));
        return both;
    }

    /** Refuses the options that this kind of statement cannot honour. */
    public Options requireSuitedTo(OptionUse use) {
        values.forEach((name, value) ->
                OptionDefinition.forName(name).ifPresent(rule -> rule.check(name, value, EnumSet.of(use))));
        return this;
    }

    /** Fails if a write that is about to create its table names a branch, which cannot exist yet. */
    public void requireNoBranch() {
        text("branch").ifPresent(branch -> of(OptionUse.CREATE, Map.of("branch", branch)));
    }

    private static Options of(Set<OptionUse> uses, Map<String, String> given) {
        Options options = new Options();
        given.forEach((name, text) -> {
            // PySpark passes None as null.
            if (text != null) {
                Optional<String> ours = OptionNames.ours(name);
                OptionDefinition.forName(ours.orElse(name)).ifPresent(rule -> rule.check(name, text, uses));
                if (ours.isEmpty() && !TableProperties.isKnown(name)) {
                    OptionNames.requireNotMisspelled(name, uses);
                }
                options.put(ours.orElse(name), name, text);
            }
        });
        return options;
    }

    /**
     * The value without surrounding space. A blank value counts as present, because ignoring it could make an overwrite
     * replace more rows than the user meant.
     */
    public Optional<String> text(String name) {
        return Optional.ofNullable(values.get(name));
    }

    /** False if the option is absent. */
    public boolean flag(String name) {
        return read(name, ValueParser::flag).orElse(false);
    }

    public OptionalLong number(String name) {
        return read(name, ValueParser::number).map(OptionalLong::of).orElse(OptionalLong.empty());
    }

    public OptionalLong bytes(String name) {
        return read(name, ValueParser::bytes).map(OptionalLong::of).orElse(OptionalLong.empty());
    }

    public Optional<TimeInput> time(String name) {
        return read(name, TimeInput::parse);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Options options && values.equals(options.values);
    }

    /** Names are left out, since their letter case does not count. */
    @Override
    public int hashCode() {
        return List.copyOf(values.values()).hashCode();
    }

    static String subject(String name) {
        return "The option '" + name + "'";
    }

    private <T> Optional<T> read(String name, BiFunction<String, String, T> parser) {
        return text(name).map(text -> parser.apply(subject(name), text));
    }

    private void put(String ourName, String givenName, String text) {
        String value = givenName.strip().equalsIgnoreCase(OptionNames.AS_OF_MILLIS)
                ? Instant.ofEpochMilli(ValueParser.number(subject(givenName), text))
                        .toString()
                : ListParser.trim(text);
        String other = values.put(ourName, value);
        if (other != null && !other.equals(value)) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    subject(ourName) + " is given twice, as '" + other + "' and as '" + value + "'.",
                    "Give it once: under one spelling, and either in the table's name, its stored options or the statement.");
        }
    }

    /** Joins the options of a write and of the view that it writes through. Fails if they give an option two values. */
    public static Map<String, String> combineForWrite(Map<String, String> ofWrite, Map<String, String> ofView) {
        if (ofView.isEmpty()) {
            return ofWrite;
        }
        forWrite(ofWrite).and(forWrite(ofView));
        Map<String, String> combined = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        combined.putAll(ofView);
        combined.putAll(ofWrite);
        return combined;
    }
}
