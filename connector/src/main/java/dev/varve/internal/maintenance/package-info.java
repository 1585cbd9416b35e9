/**
 * The parts of maintenance that need no Spark job. This package expires snapshots, removes orphan files, and plans
 * which fragments and manifests to rewrite.
 */
package dev.varve.internal.maintenance;
