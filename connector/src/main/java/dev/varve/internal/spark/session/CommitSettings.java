package dev.varve.internal.spark.session;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.config.ValueParser;
import dev.varve.internal.metadata.CommitNote;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The session settings that go into commits: a note, and a transaction that makes a statement safe to repeat. */
public final class CommitSettings {
    private static final String USER_METADATA = "spark.varve.userMetadata";
    private static final String TXN_APP_ID = "spark.varve.txnAppId";
    private static final String TXN_VERSION = "spark.varve.txnVersion";
    private static final String STREAM_BATCH_ID = "streaming.sql.batchId";
    private static final int MAX_NOTE_LENGTH = 4096;

    private CommitSettings() {}

    /** The context of a commit by this session to a branch, with the session's note and no transaction. */
    public static CommitContext context(SparkSession spark, String ref) {
        return context(spark, ref, Optional.empty());
    }

    /** As {@link #context(SparkSession, String)}. A write's own note takes the place of the session's. */
    public static CommitContext context(SparkSession spark, String ref, Optional<String> ownNote) {
        Optional<String> note = ownNote.or(() -> setting(spark, USER_METADATA));
        if (note.filter(text -> text.length() > MAX_NOTE_LENGTH).isPresent()) {
            throw VarveException.of(
                    "VARVE_INVALID_VALUE",
                    "The userMetadata is longer than " + MAX_NOTE_LENGTH + " characters.",
                    "Store the text elsewhere, and give a reference to it.");
        }
        return new CommitContext(
                ref, spark.sparkContext().applicationId(), null, 0, new CommitNote(note.orElse(null), false));
    }

    /** Adds the session's transaction, if it has one, to the context of a user's statement. */
    public static CommitContext withTransaction(SparkSession spark, CommitContext context) {
        Optional<String> id = setting(spark, TXN_APP_ID);
        Optional<String> version = setting(spark, TXN_VERSION);
        if (id.isPresent() != version.isPresent()) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "Only one of the settings " + TXN_APP_ID + " and " + TXN_VERSION + " is set.",
                    "Set both, or reset both.");
        } else if (id.isEmpty()) {
            return context;
        } else if (RunningStatement.of(spark)
                .filter(RunningStatement::insertsSeveralTimes)
                .isPresent()) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "A statement with several inserts cannot run while " + TXN_APP_ID
                            + " is set: a second insert into a table would be skipped as a repeat.",
                    "Run each insert as a statement, with a version of its own.");
        }
        long number = ValueParser.number("The setting " + TXN_VERSION, version.orElseThrow());
        String batch = spark.sparkContext().getLocalProperty(STREAM_BATCH_ID);
        if (batch != null && Long.parseLong(batch) != number) {
            // A stream inherits its session's settings, and one version for all batches would skip all but the first.
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "The setting " + TXN_VERSION + " is " + number + " in batch " + batch
                            + " of a stream, so the batch could be skipped as a repeat.",
                    "In foreachBatch, set it to the batch's id on the batch's own session. Or reset it and "
                            + TXN_APP_ID + " before you start the stream.");
        }
        return context.inTransaction(id.get(), number);
    }

    /** Spark tells settings apart by letter case, but users do not. */
    private static Optional<String> setting(SparkSession spark, String name) {
        List<String> values = ScalaCollections.list(spark.conf().getAll().toList()).stream()
                .filter(setting -> setting._1().equalsIgnoreCase(name))
                .map(setting -> setting._2().strip())
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
        if (values.size() > 1) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "The setting " + name + " is set in different letter cases, to " + values + ".",
                    "Reset all but one of them.");
        }
        return values.stream().findFirst();
    }
}
