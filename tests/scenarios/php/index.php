<?php

// Everyday ways in which a PHP program fails. The last part of the path names one, or else the argument.
function fail(int $count): void
{
    $doubled = $count * 2;
    throw new RangeException('too many', $doubled);
}

$scenario = $argv[1] ?? basename(strtok($_SERVER['REQUEST_URI'], '?'));
try {
    fail(21);
} catch (RangeException $error) {
    if ($scenario === 'uncaught') {
        throw $error;
    }
    if (in_array($scenario, ['error_log', 'absent'])) {
        error_log("it failed: {$error->getMessage()}");
    }
    http_response_code(['handler' => 500, 'absent' => 404][$scenario] ?? 200);
}
