<?xml version="1.0"?>
<opencv_storage>
<cascade type_id="opencv-cascade-classifier">
  <stageType>BOOST</stageType>
  <featureType>PATCHES</featureType>
  <height>24</height>
  <width>24</width>
  <stageParams><maxWeakCount>12</maxWeakCount></stageParams>
  <featureParams><maxCatCount>0</maxCatCount><featSize>1</featSize></featureParams>
  <cascaded><version>1</version><label>"ring"</label><scan><object>0 0 24 24</object><scaleFactor>1.12000000e+00</scaleFactor><minScale>1.00000000e+00</minScale><maxScale>1.00000000e+00</maxScale><overhang>5.00000000e-01</overhang><hammingTaps>9</hammingTaps></scan></cascaded>
  <stageNum>1</stageNum>
  <stages>
    <!-- stage 0 -->
    <_>
      <maxWeakCount>12</maxWeakCount>
      <stageThreshold>0.00000000e+00</stageThreshold>
      <weakClassifiers>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_>
        <_><internalNodes>0 -1 0 1.18164062e-01</internalNodes>
        <leafValues>-1.00000000e+00
          1.00000000e+00</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_><filter>3</filter><rect>4 3 11 11</rect><blur>2</blur><pixels>-77 0 118 188 195 183 129 66 73 133 209 132 239 272 198 23 -97 -150 -188 -191 -154 -76 273 268 116 21 -72 -152 -145 -112 -118 -155 -185 256 86 -93 -92 -49 21 172 261 247 149 -45 159 -87 -171 -61 57 163 326 405 394 303 114 42 -171 -138 69 202 128 64 78 78 61 125 -71 -187 2 229 195 -31 -182 -199 -193 -166 2 -141 -147 172 338 82 -172 -232 -230 -218 -199 -132 -167 -79 285 366 19 -216 -228 -215 -214 -206 -198 -143 -42 286 348 16 -213 -219 -217 -226 -226 -214 -91 -53 190 287 52 -169 -216 -220 -229 -227 -158</pixels></_></features>
</cascade>
</opencv_storage>
