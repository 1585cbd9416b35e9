package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.catalyst.statements.SqlCondition;
import dev.varve.internal.spark.session.CommitSettings;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.TableState;
import dev.varve.partitioning.PartitionSpace;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The options of a write, checked against each other. */
public record WriteOptions(Options options, boolean takesSessionTransaction) {
    /** For a write that Varve makes on its own behalf. It must neither record nor be skipped by the session's transaction. */
    public static final WriteOptions INTERNAL = new WriteOptions(Options.forWrite(Map.of()), false);

    /** The options of a user's statement. */
    public WriteOptions(Options options) {
        this(options, true);
    }

    public WriteOptions {
        if (options.text("txnAppId").isPresent() != options.number("txnVersion").isPresent()) {
            throw conflict("Only one of txnAppId and txnVersion is given.", "Give both, or neither.");
        }

        if (Stream.of(
                                options.text("window").isPresent(),
                                options.text("replaceWhere").isPresent(),
                                isDynamic(options))
                        .filter(set -> set)
                        .count()
                > 1) {
            throw conflict(
                    "More than one of window, replaceWhere and partitionOverwriteMode=dynamic is given.",
                    "Give one of them.");
        }
    }

    public static WriteOptions of(Map<String, String> given) {
        return new WriteOptions(Options.forWrite(given));
    }

    /** Whether the options limit an overwrite to part of the table. */
    public boolean isScoped() {
        return options.text("window").isPresent()
                || options.text("replaceWhere").isPresent()
                || isDynamic(options);
    }

    /** Returns the mode that Spark asked for, limited to the part of the table that the options name. */
    public WriteMode mode(SparkSession spark, TableState table, WriteMode asked) {
        boolean everything = asked.equals(new WriteMode.Matching(Filter.all()));
        Optional<String> window = options.text("window");
        Optional<String> where = options.text("replaceWhere");
        if (asked instanceof WriteMode.Appending) {
            options.requireSuitedTo(OptionUse.APPEND);
            return asked;
        }
        options.requireSuitedTo(OptionUse.OVERWRITE);
        if (window.isEmpty() && where.isEmpty()) {
            if (!everything
                    && options.text("partitionOverwriteMode").isPresent()
                    && isDynamic(options) != asked instanceof WriteMode.Dynamic) {
                throw conflict(
                        "The option partitionOverwriteMode contradicts the overwrite of " + table.name() + ", which "
                                + (asked instanceof WriteMode.Dynamic
                                        ? "is dynamic by its statement or the session's setting."
                                        : "has a condition of its own."),
                        "Leave the option out, or change the statement.");
            }
            return everything && isDynamic(options) ? new WriteMode.Dynamic() : asked;
        }
        if (!everything && !(asked instanceof WriteMode.Dynamic)) {
            throw conflict(
                    "The overwrite of " + table.name()
                            + " has a condition of its own as well as window or replaceWhere.",
                    "Give one of them.");
        }
        if (where.isPresent()) {
            return new WriteMode.Where(where.get(), SqlCondition.parse(spark, table, where.get()));
        }
        PartitionSpace space = WindowFilters.space(table).space();
        dev.varve.partitioning.Window partitions = space.window(window.orElseThrow());
        space.check(partitions, table.name());
        return new WriteMode.InWindow(partitions, Map.of());
    }

    /** Whether this transaction is already committed, or the window to replace already has this source hash. */
    public boolean changesNothing(SparkSession spark, TableState table, WriteMode mode) {
        String hash = sourceDataHash();
        return commitContext(spark, table.ref()).isRecordedIn(table.version())
                || (hash != null && mode instanceof WriteMode.InWindow window && window.isFresh(table, hash));
    }

    public CommitContext commitContext(SparkSession spark, String ref) {
        CommitContext plain = contextWithoutTransaction(spark, ref);
        return options.text("txnAppId")
                .map(id -> plain.inTransaction(id, options.number("txnVersion").orElseThrow()))
                .orElseGet(() -> takesSessionTransaction ? CommitSettings.withTransaction(spark, plain) : plain);
    }

    CommitContext contextWithoutTransaction(SparkSession spark, String ref) {
        return CommitSettings.context(spark, ref, options.text("userMetadata"));
    }

    @Nullable
    String sourceDataHash() {
        return options.text("sourceDataHash").orElse(null);
    }

    private static boolean isDynamic(Options options) {
        String mode = options.text("partitionOverwriteMode").orElse("static");
        if (!mode.equalsIgnoreCase("static") && !mode.equalsIgnoreCase("dynamic")) {
            throw VarveException.of(
                    "VARVE_INVALID_VALUE",
                    "The option 'partitionOverwriteMode' is '" + mode + "'.",
                    "Use static or dynamic.");
        }
        return mode.equalsIgnoreCase("dynamic");
    }

    private static VarveException conflict(String problem, String remedy) {
        return VarveException.of("VARVE_CONFLICTING_OPTIONS", problem, remedy);
    }
}
