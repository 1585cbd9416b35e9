/**
 * Encodes and decodes version files, manifests, manifest lists and bitmaps. It works on byte arrays and does not access
 * storage.
 */
package dev.varve.internal.metadata.codec;
