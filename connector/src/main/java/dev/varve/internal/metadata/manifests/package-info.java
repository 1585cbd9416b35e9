/**
 * The records of manifests and manifest lists. A manifest lists fragments or the changes to them, and a manifest list
 * names the manifests of one snapshot.
 */
package dev.varve.internal.metadata.manifests;
