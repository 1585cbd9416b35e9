package dev.varve.internal.spark.session;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;

/** Translates between Spark's partition transforms and the format's partition fields. */
public final class PartitionTransforms {
    private static final Pattern CALL =
            Pattern.compile("(\\w+)\\s*\\(\\s*(?:(\\d{1,9})\\s*,)?(.+?)(?:,\\s*(\\d{1,9})\\s*)?\\)", Pattern.DOTALL);

    /** The text between commas that are outside parentheses and backticks. */
    private static final Pattern TERM = Pattern.compile("(?:`[^`]*`|\\((?:`[^`]*`|[^)])*\\)|[^,])+");

    private PartitionTransforms() {}

    public static Transform of(PartitionField field, Schema schema) {
        String column = ColumnReferences.quote(schema.field(field.sourceId()).name());
        return switch (field.kind()) {
            case IDENTITY -> Expressions.identity(column);
            case BUCKET -> Expressions.bucket(field.buckets(), column);
            case YEARS -> Expressions.years(column);
            case MONTHS -> Expressions.months(column);
            case DAYS -> Expressions.days(column);
            case HOURS -> Expressions.hours(column);
        };
    }

    /**
     * Returns the kind of the transform with this name. Singular and plural, such as {@code day} and {@code days}, both
     * work.
     */
    public static Optional<PartitionField.Kind> kind(String name) {
        return Arrays.stream(PartitionField.Kind.values())
                .filter(kind ->
                        kind.name().equalsIgnoreCase(name) || kind.name().equalsIgnoreCase(name + "s"))
                .findFirst();
    }

    /** Parses a comma-separated list of terms, as in {@code PARTITIONED BY}. */
    public static List<PartitionTerm> parseAll(String text) {
        return TERM.matcher(text)
                .results()
                .map(MatchResult::group)
                .filter(term -> !term.isBlank())
                .map(PartitionTransforms::parse)
                .toList();
    }

    /** Parses one term, such as {@code days(ts)}, {@code bucket(8, device)} or a column name. */
    public static PartitionTerm parse(String text) {
        Matcher call = CALL.matcher(text.strip());
        if (!call.matches()) {
            return new PartitionTerm(PartitionField.Kind.IDENTITY, ColumnReferences.unquote(text.strip()), 0);
        }
        String count = call.group(2) == null ? call.group(4) : call.group(2);
        return term(
                text,
                kind(call.group(1)),
                List.of(ColumnReferences.unquote(call.group(3).strip())),
                count == null ? List.of() : List.of(Integer.parseInt(count)));
    }

    public static List<PartitionTerm> terms(Transform[] transforms) {
        return Arrays.stream(transforms).map(PartitionTransforms::term).toList();
    }

    private static PartitionTerm term(Transform transform) {
        List<Integer> numbers = Arrays.stream(transform.arguments())
                .flatMap(argument -> argument instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal
                                && literal.value() instanceof Number number
                        ? Stream.of(number.intValue())
                        : Stream.empty())
                .toList();
        List<String> names = Arrays.stream(transform.references())
                .flatMap(column -> Arrays.stream(column.fieldNames()))
                .toList();
        return term(transform.describe(), kind(transform.name()), names, numbers);
    }

    private static PartitionTerm term(
            String text, Optional<PartitionField.Kind> kind, List<String> names, List<Integer> numbers) {
        if (kind.isEmpty()
                || names.size() != 1
                || numbers.size() != (kind.get() == PartitionField.Kind.BUCKET ? 1 : 0)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_PARTITIONING",
                    "Cannot partition by " + text + ".",
                    "Use years(c), months(c), days(c), hours(c), bucket(n, c) or c itself, where c is one top-level column.");
        }
        return new PartitionTerm(kind.get(), names.get(0), numbers.isEmpty() ? 0 : numbers.get(0));
    }
}
