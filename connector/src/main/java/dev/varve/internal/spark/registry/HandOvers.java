package dev.varve.internal.spark.registry;

import dev.varve.internal.commit.operations.HandOver;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import org.apache.spark.sql.SparkSession;

/** Changes who decides a table's commits. */
final class HandOvers {
    /** Commits in the folder, although a catalog's database has decided commits so far. */
    private static final Registration TAKING_BACK = new Registration() {
        @Override
        public void checkWritable(TableVersion head, String location) {}

        @Override
        public boolean racesInFolder() {
            return false;
        }
    };

    private HandOvers() {}

    /** Commits a version that does nothing but follow the store's {@link Registration}. */
    static void commit(SparkSession spark, TableStore store) {
        Commits.commit(spark, TableState.latest(store.paths().root(), store), new HandOver());
    }

    /**
     * Prepares a table for a catalog that does not decide commits. A table that a jdbc catalog holds stays with that
     * catalog, and so can only be read, unless the user has asked to take it over.
     */
    static void takeBackIf(boolean takesOver, SparkSession spark, TableStore folder) {
        if (takesOver && folder.latest().isCommittedByCatalog()) {
            commit(spark, folder.with(TAKING_BACK));
        }
    }
}
