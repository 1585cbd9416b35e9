package dev.varve.internal.commit;

import dev.varve.VarveException;
import dev.varve.internal.metadata.CommitNote;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.ImportedSources;
import org.jspecify.annotations.Nullable;

/**
 * Who commits, and to which branch.
 *
 * @param applicationId shown in the table's history
 * @param txnAppId if present, the write is skipped when the branch already records this application with
 *     {@code txnVersion} or a later version
 */
public record CommitContext(
        String ref,
        @Nullable String applicationId,
        @Nullable String txnAppId,
        long txnVersion,
        CommitNote note) {
    public CommitContext {
        if (ImportedSources.TRANSACTION.equals(txnAppId)) {
            throw VarveException.of(
                    "VARVE_INVALID_VALUE",
                    "The option 'txnAppId' is '" + txnAppId + "', the name under which a table records its imports.",
                    "Choose another name.");
        }
    }

    public CommitContext(String ref, @Nullable String applicationId, @Nullable String txnAppId, long txnVersion) {
        this(ref, applicationId, txnAppId, txnVersion, CommitNote.NONE);
    }

    public CommitContext inTransaction(String id, long version) {
        return new CommitContext(ref, applicationId, id, version, note);
    }

    public CommitContext with(CommitNote other) {
        return new CommitContext(ref, applicationId, txnAppId, txnVersion, other);
    }

    public static CommitContext main() {
        return new CommitContext(TableVersion.MAIN, null, null, 0);
    }

    /** Whether the branch has this transaction already. */
    public boolean isRecordedIn(TableVersion version) {
        return txnAppId != null
                && version.snapshot(ref)
                        .map(snapshot -> snapshot.transactions().get(txnAppId))
                        .filter(recorded -> recorded >= txnVersion)
                        .isPresent();
    }
}
