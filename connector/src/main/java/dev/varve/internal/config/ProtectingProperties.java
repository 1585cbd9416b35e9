package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableDefinition;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the Delta and Iceberg properties that protect data, which Varve honours too. They can only make Varve keep more
 * data, never less. If a stored value is invalid, the strictest value is used, so the table stays usable and loses
 * nothing until the user corrects it.
 */
public final class ProtectingProperties {
    private static final Logger LOG = LoggerFactory.getLogger(ProtectingProperties.class);
    private static final Duration FOR_EVER = Duration.ofDays(365_000);

    /** A property, how its value is read, and which of two values protects more. */
    private record Rule<T>(
            String name, BiFunction<String, String, T> parser, Comparator<T> strictness, T loosest, T strictest) {}

    private static final Rule<Boolean> APPEND_ONLY =
            new Rule<>("delta.appendOnly", ValueParser::flag, Comparator.naturalOrder(), false, true);
    private static final Rule<Boolean> GC_ENABLED =
            new Rule<>("gc.enabled", ValueParser::flag, Comparator.reverseOrder(), true, false);
    private static final Rule<Long> MIN_SNAPSHOTS = new Rule<>(
            "history.expire.min-snapshots-to-keep",
            ProtectingProperties::parseCount,
            Comparator.naturalOrder(),
            1L,
            Long.MAX_VALUE);
    private static final Rule<Duration> SNAPSHOT_AGE =
            age("history.expire.max-snapshot-age-ms", ProtectingProperties::parseMillis);
    private static final Rule<Duration> LOG_RETENTION = age("delta.logRetentionDuration", DurationParser::parse);
    private static final Rule<Duration> FILE_RETENTION =
            age("delta.deletedFileRetentionDuration", DurationParser::parse);
    private static final List<Rule<Boolean>> SERIALIZABLE = Stream.of(
                    "delta.isolationLevel",
                    "write.delete.isolation-level",
                    "write.update.isolation-level",
                    "write.merge.isolation-level")
            .map(name -> new Rule<Boolean>(
                    name, ProtectingProperties::parseSerializable, Comparator.naturalOrder(), false, true))
            .toList();

    private final Map<String, String> properties;

    private ProtectingProperties(Map<String, String> properties) {
        this.properties = properties;
    }

    public static ProtectingProperties of(TableDefinition definition) {
        return new ProtectingProperties(definition.properties());
    }

    /** Returns whether the property is a protecting one. It fails if the property is one and its value is invalid. */
    static boolean check(String name, String value) {
        Optional<Rule<?>> rule = Stream.<Rule<?>>concat(
                        Stream.of(APPEND_ONLY, GC_ENABLED, MIN_SNAPSHOTS, SNAPSHOT_AGE, LOG_RETENTION, FILE_RETENTION),
                        SERIALIZABLE.stream())
                .filter(each -> each.name().equalsIgnoreCase(name.strip()))
                .findFirst();
        return rule.map(found -> found.parser().apply(TableProperties.subject(name), value))
                .isPresent();
    }

    /** Whether stored rows may be neither removed nor changed. */
    public boolean appendOnly() {
        return read(APPEND_ONLY);
    }

    /**
     * Fails if the table is append-only. {@code action} is the verb of the error message, such as {@code delete from}.
     */
    public void checkRowsMayChange(String table, String action) {
        if (appendOnly()) {
            throw refusal(action, table, APPEND_ONLY, "allows rows only to be added");
        }
    }

    /** Whether expiry and orphan removal are forbidden. */
    public boolean keepsAllFiles() {
        return !read(GC_ENABLED);
    }

    /** Fails if the table {@link #keepsAllFiles}. {@code action} is the verb of the error message. */
    public void checkFilesMayGo(String table, String action) {
        if (keepsAllFiles()) {
            throw refusal(action, table, GC_ENABLED, "forbids deleting its files");
        }
    }

    /** How many of main's newest snapshots must stay. */
    public long minimumSnapshots() {
        return read(MIN_SNAPSHOTS);
    }

    /** The period for which time travel must stay possible; zero if no property sets one. */
    public Duration minimumHistory() {
        return Collections.max(List.of(read(SNAPSHOT_AGE), read(LOG_RETENTION), read(FILE_RETENTION)));
    }

    /** The age that an orphan file must reach before it may be deleted; zero if no property sets one. */
    public Duration minimumOrphanAge() {
        return read(FILE_RETENTION);
    }

    boolean serializable() {
        return SERIALIZABLE.stream().anyMatch(this::read);
    }

    /** Names ignore letter case, so a table can have a property twice. The stricter value is used. */
    private <T> T read(Rule<T> rule) {
        return properties.entrySet().stream()
                .filter(property ->
                        rule.name().equalsIgnoreCase(property.getKey().strip()))
                .map(property -> parse(rule, property.getValue()))
                .max(rule.strictness())
                .orElse(rule.loosest());
    }

    private static <T> T parse(Rule<T> rule, String value) {
        try {
            return rule.parser().apply(TableProperties.subject(rule.name()), value);
        } catch (VarveException e) {
            LOG.warn("{} Until then, it counts as {}.", e.getMessage(), rule.strictest());
            return rule.strictest();
        }
    }

    private static Rule<Duration> age(String name, BiFunction<String, String, Duration> parser) {
        return new Rule<>(name, parser, Comparator.naturalOrder(), Duration.ZERO, FOR_EVER);
    }

    private static long parseCount(String what, String text) {
        long count = ValueParser.number(what, text);
        if (count < 0) {
            throw ValueParser.refusal(what, text, "is negative", "Use 0 or more.");
        }
        return count;
    }

    private static Duration parseMillis(String what, String text) {
        return Duration.ofMillis(Math.min(parseCount(what, text), FOR_EVER.toMillis()));
    }

    private static boolean parseSerializable(String what, String text) {
        return ValueParser.choice(
                        what, text, List.of("serializable", "writeserializable", "snapshot", "snapshotisolation"))
                .equals("serializable");
    }

    private static VarveException refusal(String action, String table, Rule<?> rule, String effect) {
        return VarveException.of(
                "VARVE_PROTECTED_TABLE",
                "Cannot " + action + " " + table + ": its property '" + rule.name() + "' " + effect + ".",
                "Nothing was changed. To lift the protection, remove the property with ALTER TABLE ... UNSET TBLPROPERTIES.");
    }
}
