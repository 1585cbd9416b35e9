package dev.varve.internal.table;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.TableStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * The result of looking up fragments by id in a snapshot.
 *
 * @param fragments the fragments that were found, by id
 * @param manifestByFragment for each fragment id, the manifest that lists the fragment
 */
public record FragmentLookup(Map<Long, FragmentWithChanges> fragments, Map<Long, ManifestFile> manifestByFragment) {

    /** Opens only the manifests whose id range and time ranges could include one of {@code wanted}. */
    public static FragmentLookup of(
            TableStore store, List<ManifestFile> manifests, NavigableMap<Long, FragmentPlacement> wanted) {
        FragmentLookup found = new FragmentLookup(new HashMap<>(), new HashMap<>());
        ManifestWalk.over(
                store,
                manifests.stream()
                        .filter(manifest -> manifest.mayHoldAny(wanted))
                        .toList(),
                entry -> entry instanceof ManifestEntry.WithFiles withFiles
                        && wanted.containsKey(withFiles.fragmentId()),
                (fragment, manifest) -> {
                    found.fragments.put(fragment.fragment().id(), fragment);
                    found.manifestByFragment.put(fragment.fragment().id(), manifest);
                },
                withoutFiles -> {});
        return found;
    }
}
