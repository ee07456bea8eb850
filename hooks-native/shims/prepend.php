<?php

// Runs before every script of an armed PHP. The hook itself is native, and knows these versions.
if (PHP_VERSION_ID >= 80200 && PHP_VERSION_ID < 80500 && PHP_SAPI === 'cli' && extension_loaded('ffi')) {
    try {
        FFI::cdef('void gb_php_arm(const char *, const char *);', __DIR__ . '/../native/libgalaxy_brain.so')
            ->gb_php_arm(PHP_VERSION, implode("\x1f", $argv ?? []));
    } catch (Throwable) {
        // The program goes on as if gb were absent.
    }
}

// The file that ours took the place of.
if (get_cfg_var('galaxy_brain.earlier_prepend') && !str_contains(get_cfg_var('galaxy_brain.earlier_prepend'), 'galaxy-brain')) {
    require get_cfg_var('galaxy_brain.earlier_prepend');
}
