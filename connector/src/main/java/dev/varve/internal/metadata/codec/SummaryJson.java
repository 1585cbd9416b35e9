package dev.varve.internal.metadata.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import dev.varve.internal.metadata.CommitNote;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link SnapshotSummary} as a flat JSON object. The components are the stored members, in their stored order. */
record SummaryJson(
        @Nullable String applicationId,
        long addedRows,
        long updatedRows,
        long deletedRows,
        long movedRows,
        long totalRows,
        long totalFragments,
        List<Integer> changedFields,
        boolean readUntouchedRows,
        @Nullable String userMetadata,
        boolean dataRetention) {

    static final class Writer extends JsonSerializer<SnapshotSummary> {
        @Override
        public void serialize(SnapshotSummary summary, JsonGenerator out, SerializerProvider provider)
                throws IOException {
            ChangedRows rows = summary.changedRows();
            SummaryJson json = new SummaryJson(
                    summary.applicationId(),
                    rows.added(),
                    rows.updated(),
                    rows.deleted(),
                    rows.moved(),
                    summary.totalRows(),
                    summary.totalFragments(),
                    summary.changedFields(),
                    summary.readUntouchedRows(),
                    summary.note().userMetadata(),
                    summary.note().dataRetention());
            provider.defaultSerializeValue(json, out);
        }
    }

    static final class Reader extends JsonDeserializer<SnapshotSummary> {
        @Override
        public SnapshotSummary deserialize(JsonParser in, DeserializationContext context) throws IOException {
            SummaryJson json = context.readValue(in, SummaryJson.class);
            return new SnapshotSummary(
                    json.applicationId,
                    new ChangedRows(json.addedRows, json.updatedRows, json.deletedRows, json.movedRows),
                    json.totalRows,
                    json.totalFragments,
                    json.changedFields,
                    json.readUntouchedRows,
                    new CommitNote(json.userMetadata, json.dataRetention));
        }
    }
}
