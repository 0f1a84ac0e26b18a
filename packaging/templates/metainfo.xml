<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$app_id</id>
  <name>gdstudio</name>
  <summary>$summary</summary>
  <!-- AppStream demands a permissive licence for this one file. It does not cover the app. -->
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Watch batch, stochastic and mini-batch gradient descent fit a line, with the data, the cost
      contour and the loss curve side by side. Change the learning rate and see the path bend.
    </p>
  </description>
  <launchable type="desktop-id">gdstudio.desktop</launchable>
  <provides>
    <binary>gdstudio</binary>
    <mediatype>$mime_type</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
