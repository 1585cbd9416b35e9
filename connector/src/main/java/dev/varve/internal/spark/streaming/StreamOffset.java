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
     * A point in the table's history. Earlier versions have been read, and so have the first {@code step} fragments of
     * this one. Checkpoints store the names of the fields, and may lack the last two.
     *
     * @param whole whether that version is read in full, as a new stream's first is, and not just for its changes
     * @param earliestFirst whether {@code step} counts fragments by their earliest event time, and not by their id
     * @param cut if present, the remaining fragments' rows with an earlier or NULL event time have been read too. It
     *     is in microseconds.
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
     * The stored form.
     *
     * @param origin where the stream began. Spark does not record that, so a first batch that runs again finds it here.
     */
    record Progress(String table, Place origin, Place next) {}

    private final @Nullable Progress progress;

    /** With no progress, the offset of a stream that has not begun. */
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
