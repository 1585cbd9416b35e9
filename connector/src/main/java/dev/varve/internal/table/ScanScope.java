package dev.varve.internal.table;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.manifests.ManifestBounds;

/** The rows that a scan or a statement is about. Every answer may err towards {@code true}, never towards false. */
public interface ScanScope {
    ScanScope ALL = new ScanScope() {
        @Override
        public boolean mayMatch(ManifestBounds manifest) {
            return true;
        }

        @Override
        public boolean mayMatch(FragmentPlacement placement) {
            return true;
        }

        @Override
        public boolean mayMatch(LiveFragment fragment) {
            return true;
        }
    };

    boolean mayMatch(ManifestBounds manifest);

    /** Judges by partition and time ranges alone, which no change to a fragment can alter. */
    boolean mayMatch(FragmentPlacement placement);

    boolean mayMatch(LiveFragment fragment);
}
