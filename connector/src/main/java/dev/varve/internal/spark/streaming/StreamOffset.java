package dev.varve.internal.spark.streaming;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.VarveException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far a stream has read, as Spark keeps it in the checkpoint. */
final class StreamOffset extends org.apache.spark.sql.connector.read.streaming.Offset {
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * A point in the table's history. The stream has read all earlier versions, and a part of this one. The names of
     * the components are keys in checkpoints, so they must not change. The last two may be missing there.
     *
     * @param step how many of this version's fragments have been read
     * @param whole whether the stream reads all rows of this version, as a new stream does first, instead of its
     *     changes
     * @param earliestFirst whether {@code step} counts fragments in order of earliest event time, instead of by id
     * @param cut if present, the rows of the remaining fragments whose event time is NULL or before this time have been
     *     read too. It is in microseconds.
     */
    record Place(
            long version,
            int step,
            boolean whole,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean earliestFirst,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long cut) {
        static Place startOf(long version, boolean whole) {
            return new Place(version, 0, whole, false, null);
        }

        Place nextVersion() {
            return startOf(version + 1, false);
        }

        /** Whether some of the version's rows have been read. */
        boolean begun() {
            return step > 0 || cut != null;
        }
    }

    /**
     * The JSON that a checkpoint stores.
     *
     * @param table the table's UUID
     * @param origin where the stream began. Spark does not record the start of the first batch, so a first batch that
     *     runs again takes its start from here.
     * @param next where the next batch starts
     */
    record Progress(String table, Place origin, Place next) {}

    private final @Nullable Progress progress;

    /** A null {@code progress} gives the offset of a stream that has not begun. */
    StreamOffset(@Nullable Progress progress) {
        this.progress = progress;
    }

    static StreamOffset parse(String json) {
        try {
            return new StreamOffset(JSON.readValue(json, Progress.class));
        } catch (JsonProcessingException e) {
            throw VarveException.of(
                    "VARVE_INVALID_CHECKPOINT",
                    "The checkpoint holds an offset that is not Varve's: " + json + ".",
                    "Give this stream a checkpoint of its own.",
                    e);
        }
    }

    Optional<Progress> progress() {
        return Optional.ofNullable(progress);
    }

    @Override
    public String json() {
        return progress == null ? "null" : JSON.valueToTree(progress).toString();
    }
}
