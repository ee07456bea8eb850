<?php

// Runs before every script of an armed PHP, however old, so it keeps to the syntax of 5.3.
// The hook itself is native, and knows these versions.
call_user_func(function ($words) {
    $refusal = 'it needs the command line of PHP 8.2 to 8.5, with FFI';
    if (PHP_VERSION_ID >= 80200 && PHP_VERSION_ID < 80600 && PHP_SAPI === 'cli' && extension_loaded('ffi')) {
        try {
            return FFI::cdef('void gb_php_arm(const char *, const char *);', __DIR__ . '/../native/libgalaxy_brain.so')
                ->gb_php_arm(PHP_VERSION, implode("\x1f", $words));
        } catch (Throwable $error) {
            $refusal = 'its library did not load';
        }
    }
    $log = (string) getenv('GB_DEBUG');
    if (strpbrk($log, '/.') !== false) {
        @file_put_contents($log, gmdate('Y-m-d\TH:i:s.000P ') . getmypid() . " php: it is not armed: $refusal\n", FILE_APPEND);
    }
}, isset($argv) ? $argv : array());

// The file that ours took the place of.
if (get_cfg_var('galaxy_brain.earlier_prepend') && strpos(get_cfg_var('galaxy_brain.earlier_prepend'), 'galaxy-brain') === false) {
    require get_cfg_var('galaxy_brain.earlier_prepend');
}
